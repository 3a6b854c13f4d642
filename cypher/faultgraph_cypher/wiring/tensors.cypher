// name: on
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(plug)<-[:ON_PLUG]-(node)
RETURN collect([node.index, plug.index])

// name: tested_by
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(connector)<-[:TESTED_BY]-(node)
RETURN collect([node.index, connector.index])

// name: hooked_to
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(connector)<-[:HOOKED_TO]-(plug)
RETURN collect([plug.index, connector.index])

// name: up
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(child)-[:PART_OF]->(parent)
RETURN collect([child.index, parent.index])

// name: wire
MATCH (:Faultgraph {key: $revision})-[:HAS_NODE]->(node)-[:WIRED_TO]->(farEnd)
RETURN collect([node.index, farEnd.index])

// name: adjacent
MATCH (:Faultgraph {key: $revision})-[:HAS_NODE]->(node)-[:ADJACENT_TO]->(neighbour)
RETURN collect([node.index, neighbour.index])

// name: alike
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(plug)-[alike:LOOKS_LIKE]->(other)
RETURN collect([plug.index, other.index, alike.metres])

// name: pairs
// The ending of a named meta-path's query.
RETURN collect([source_index, target_index])

// name: readings
MATCH (:Faultgraph {key: $key})-[r:MEASURED]->(node)
RETURN collect([
  node.index, r.other, r.kind, r.result, r.ohms,
  CASE r.kind WHEN 'continuity' THEN r.max_ohms ELSE r.min_ohms END, r.qualifier, r.retest
])
