// name: moments
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})
RETURN key, COLLECT {
  MATCH (run)-[:HAS_MOMENT]->(moment)
  RETURN [
    coalesce(moment.label, ''),
    moment.time,
    size(moment.rows),
    [name IN $conditions | moment[name]],
    [(moment)-[:HAS_SUBSYSTEM]->(node) | properties(node)]
  ] ORDER BY moment.moment
} AS moments

// name: meta_path
// CS-ER-CS and PTSS-ER-PTSS, for any subsystem and many runs. A model's edges all touch the
// target, so the node in the middle needs no label. Each pair comes as one number.
UNWIND $runs AS run
MATCH (node:Faultgraph {key: run.key})
RETURN COLLECT {
  MATCH (node)-[:HAS_MOMENT]->()-[:HAS_SUBSYSTEM]->(later {subsystem: $subsystem})
  MATCH (later)-[:CORRELATES {model: $model}]->()-[:CORRELATES {model: $model}]->(earlier)
  WITH later.moment AS moment, later.moment - earlier.moment AS lag, earlier
  WHERE earlier.subsystem = $subsystem AND 0 < lag < $window
  RETURN (run.start + moment - 1) * $window + lag
} AS pairs
