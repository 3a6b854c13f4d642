// name: adjacent
// Columns, which cost far less to send than rows. No value here is null, since collect drops those.
MATCH (:Faultgraph {key: $revision})-[:HAS_NODE]->(node)-[:ADJACENT_TO]->(neighbour)
RETURN {first: collect(node.name), second: collect(neighbour.name)}

// name: alike
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(plug)-[alike:LOOKS_LIKE]->(other)
RETURN {
  first: collect(plug.name), second: collect(other.name),
  metres: collect(coalesce(alike.metres, NaN))
}

// name: pairs
// The ending of a named meta-path's query.
RETURN [collect(source_index), collect(target_index)]

// name: readings
// Readings come in a few sorts, and each sort's words are sent once.
MATCH (:Faultgraph {key: $key})-[r:MEASURED]->(node)
WHERE r.end IS NULL OR r.end = 'from'
RETURN r.kind AS kind, r.result AS result, r.qualifier AS qualifier, r.retest AS retest,
       r.found AS found, r.min_ohms AS min_ohms, r.max_ohms AS max_ohms,
       collect(node.name) AS node, collect(coalesce(r.other, '')) AS other,
       collect(coalesce(r.ohms, NaN)) AS ohms
