// name: merge_run
MATCH (aircraft:Faultgraph {key: $aircraft})
MATCH (revision:Faultgraph {key: $revision})
MERGE (run:Faultgraph {key: $key})
SET run:TestRun, run += $given, run.aircraft = aircraft.name, run.revision = revision.number
MERGE (aircraft)-[:HAS_RUN]->(run)
WITH aircraft, run, revision
CALL (run) {
  MATCH (run)-[old:LABELLED|OF_REVISION]->()
  DELETE old
}
CREATE (run)-[:OF_REVISION]->(revision)
WITH aircraft, run, revision

// name: link_retest
MATCH (run:Faultgraph {key: $key}), (first:Faultgraph {key: $first}), (last:Faultgraph {key: $last})
CALL (run) {
  MATCH (run)-[before:RETEST_OF|FOLLOWS]->()
  DELETE before
}
CREATE (run)-[:RETEST_OF]->(first)
WITH run, first, last WHERE last <> first
CREATE (run)-[:FOLLOWS]->(last)

// name: create_labels
MATCH (run:Faultgraph {key: $run})
UNWIND $rows AS row
MATCH (node:Faultgraph {key: $revision + '/node/' + row.node})
CREATE (run)-[:LABELLED {label: row.label}]->(node)

// name: has_confirmations
RETURN EXISTS { (:Faultgraph {key: $key})-[:HAS_CONFIRMATION]->() }

// name: file_labels
MATCH (:Faultgraph {key: $key})-[labelled:LABELLED]->(node)
RETURN collect([node.name, labelled.label])

// name: carry_confirmations
MATCH (:Faultgraph {key: $key})-[:HAS_CONFIRMATION|HAD_CONFIRMATION]->(said {test: $old})
WHERE NOT EXISTS { (said)-[:COVERS]->(node) WHERE node.name IN $changed }
SET said.test = $new

// name: keep_replaced
MATCH (run:Faultgraph {key: $run})
CREATE (run)-[:REPLACED]->(former:Faultgraph:ReplacedRun)
SET former = run {
      .id, .revision, .time, .offset, .tested_from, .tested_until, .first_received, .received, .by,
      .verified, date: CASE WHEN run.dated THEN run.date END
    },
    former.faults = $faults, former.failed = $failed, former.key = 'replaced/' + run.id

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
MATCH (run:Faultgraph {key: $key})<-[:OF_RUN]-(event)<-[before:HAS_CHANGE|HAS_DISPOSITION]-()
MATCH (airframe:Faultgraph {key: run.airframe})
CREATE (airframe)-[:$(type(before))]->(event)
DELETE before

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
OPTIONAL MATCH (run)-[:HAS_CONFIRMATION|HAD_CONFIRMATION|HAS_WITHDRAWAL|REPLACED|HAS_PACKED|STATES]->(event)
OPTIONAL MATCH (run)<-[:OF_RUN]-(concession:Disposition)
DETACH DELETE event, concession, run

// name: delete_entries
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->()-[:HAS_WITHDRAWAL|HAS_DISPOSITION|HAS_UNREAD_LOG|HAS_WORK]->(entry)
OPTIONAL MATCH (entry)-[:HAS_PACKED]->(packed)
DETACH DELETE entry, packed
