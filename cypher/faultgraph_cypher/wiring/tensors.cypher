// name: parts
// Columns, which cost far less to send than rows. No value here is null, since collect drops those.
MATCH (:Faultgraph {key: $revision})-[:HAS_NODE]->(part)
WITH collect(part.index) AS index, collect(part.name) AS name,
     collect(part.pin) AS detail
RETURN 'node' AS kind, index, name, detail
UNION ALL
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(part)
WITH collect(part.index) AS index, collect(part.name) AS name,
     collect(coalesce(part.type, '')) AS detail
RETURN 'plug' AS kind, index, name, detail
UNION ALL
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(part)
WITH collect(part.index) AS index, collect(part.name) AS name,
     collect(coalesce(part.type, '')) AS detail
RETURN 'equipment' AS kind, index, name, detail

// name: on
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(plug)<-[:ON_PLUG]-(node)
RETURN [collect(node.index), collect(plug.index)]

// name: tested_by
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(connector)<-[:TESTED_BY]-(node)
RETURN [collect(node.index), collect(connector.index)]

// name: hooked_to
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(connector)<-[:HOOKED_TO]-(plug)
RETURN [collect(plug.index), collect(connector.index)]

// name: up
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(child)-[:PART_OF]->(parent)
RETURN [collect(child.index), collect(parent.index)]

// name: wire
MATCH (:Faultgraph {key: $revision})-[:HAS_NODE]->(node)-[:WIRED_TO]->(farEnd)
RETURN [collect(node.index), collect(farEnd.index)]

// name: adjacent
MATCH (:Faultgraph {key: $revision})-[:HAS_NODE]->(node)-[:ADJACENT_TO]->(neighbour)
RETURN [collect(node.index), collect(neighbour.index)]

// name: alike
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(plug)-[alike:LOOKS_LIKE]->(other)
RETURN [collect(plug.index), collect(other.index), collect(coalesce(alike.metres, NaN))]

// name: pairs
// The ending of a named meta-path's query.
RETURN [collect(source_index), collect(target_index)]

// name: readings
// Readings come in a few sorts, and each sort's words are sent once.
MATCH (:Faultgraph {key: $key})-[r:MEASURED]->(node)
RETURN r.kind AS kind, r.result AS result, r.qualifier AS qualifier, r.retest AS retest,
       collect(node.index) AS node, collect(coalesce(r.ohms, NaN)) AS ohms,
       collect(CASE r.kind WHEN 'continuity' THEN r.max_ohms ELSE r.min_ohms END) AS limit,
       r.other IS NOT NULL AS paired, collect(r.other) AS other
