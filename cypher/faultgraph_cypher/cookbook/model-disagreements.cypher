// Where the model and the confirmed cause disagree.
// A confirmed cause comes from `wiring confirm` or, failing that, from the run's label column.
// param $aircraft (text) : the aircraft's name
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
CALL (run) {
  MATCH (run)-[given:LABELLED]->(node)
  RETURN node, given.label AS cause, null AS note, datetime({epochSeconds: 0}) AS recorded
  UNION ALL
  MATCH (run)-[:HAS_CONFIRMATION]->(checked)-[:COVERS]->(node)
  RETURN node, checked.cause AS cause, checked.note AS note, checked.recorded AS recorded
}
WITH run, diagnosis, node, cause, note ORDER BY recorded
WITH run, diagnosis, node, last(collect({cause: cause, note: note})) AS said
MATCH (diagnosis)-[verdict:DIAGNOSED]->(node) WHERE verdict.label <> said.cause
RETURN run.name AS run, run.serial AS serial, node.name AS node, diagnosis.model AS model,
       verdict.label AS diagnosis, verdict.confidence AS confidence, said.cause AS confirmed,
       said.note AS note
ORDER BY run, serial, node
