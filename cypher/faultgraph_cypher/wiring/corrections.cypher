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

// name: set
MATCH (run:Faultgraph {key: $key})
SET run += $given

// name: carry_changes
MATCH (run:Faultgraph {key: $key})<-[:OF_RUN]-(change)<-[before:HAS_CHANGE]-()
MATCH (airframe:Faultgraph {key: run.airframe})
DELETE before
CREATE (airframe)-[:HAS_CHANGE]->(change)

// name: carry_faults
MATCH (:Faultgraph {key: $source})-[before:HAS_FAULT]->(fault) WHERE fault.id IN $faults
MATCH (airframe:Faultgraph {key: $airframe})
WHERE NOT EXISTS { (airframe)-[:HAS_FAULT]->({id: fault.id}) }
DELETE before
CREATE (airframe)-[:HAS_FAULT]->(fault)
SET fault.key = $airframe + '/fault/' + fault.id
REMOVE fault.number

// name: delete_run
MATCH (run:Faultgraph {key: $key})
OPTIONAL MATCH (run)-[:HAS_CONFIRMATION|HAD_CONFIRMATION|HAS_WITHDRAWAL|HAS_DISPOSITION|REPLACED|HAS_PACKED]->(event)
DETACH DELETE event, run

// name: delete_entries
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->()-[:HAS_WITHDRAWAL|HAS_DISPOSITION|HAS_UNREAD_LOG]->(entry)
DETACH DELETE entry
