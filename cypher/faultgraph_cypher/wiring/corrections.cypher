// name: rekey
// A diagnosis's key holds its run's, and a finding's its diagnosis's.
MATCH (run:Faultgraph {key: $old})
SET run.key = $new, run.name = $name, run.serial = $serial
WITH run
MATCH (run)-[:HAS_DIAGNOSIS]->(diagnosis)
WITH diagnosis, diagnosis.key AS before,
     'diagnosis/' + $new + substring(diagnosis.key, size('diagnosis/' + $old)) AS after
CALL (diagnosis, before, after) {
  MATCH (diagnosis)-[:FOUND]->()-[:EXPLAINS]->()-[association:ASSOCIATED_WITH {diagnosis: before}]->()
  WITH DISTINCT association, after
  SET association.diagnosis = after
}
CALL (diagnosis, after) {
  MATCH (diagnosis)-[:FOUND]->(finding)
  SET finding.key = after + '/' + toString(finding.rank)
}
SET diagnosis.key = after

// name: unlink
MATCH (run:Faultgraph {key: $key})-[link:RETEST_OF|FOLLOWS]-()
DELETE link

// name: retime
MATCH (run:Faultgraph {key: $key})
SET run.date = $date, run.time = $time, run.dated = true

// name: delete_run
MATCH (run:Faultgraph {key: $key})
OPTIONAL MATCH (run)-[:HAS_CONFIRMATION|HAD_CONFIRMATION|HAS_WITHDRAWAL|REPLACED]->(event)
DETACH DELETE event, run
