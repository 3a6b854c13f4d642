// name: alike
// Columns, which cost far less to send than rows. No value here is null, since collect drops those.
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(plug)-[alike:LOOKS_LIKE]->(other)
RETURN {
  first: collect(plug.name), second: collect(other.name),
  metres: collect(coalesce(alike.metres, NaN))
}

// name: pairs
// The ending of a named meta-path's query.
RETURN [collect(source_index), collect(target_index)]

// name: deferred
MATCH (run:Faultgraph {key: $key}) RETURN run.deferred
