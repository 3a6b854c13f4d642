// name: merge_run
MATCH (aircraft:Faultgraph {key: $aircraft})
MATCH (revision:Faultgraph {key: $revision})
MERGE (run:Faultgraph {key: $key})
SET run:TestRun, run += $given, run.aircraft = aircraft.name, run.revision = revision.number
MERGE (aircraft)-[:HAS_RUN]->(run)
CREATE (run)-[:OF_REVISION]->(revision)

// name: link_retest
MATCH (run:Faultgraph {key: $key}), (first:Faultgraph {key: $first}), (last:Faultgraph {key: $last})
CALL (run) {
  MATCH (run)-[before:RETEST_OF|FOLLOWS]->()
  DELETE before
}
CREATE (run)-[:RETEST_OF]->(first)
WITH run, first, last WHERE last <> first
CREATE (run)-[:FOLLOWS]->(last)

// name: create_readings
MATCH (run:Faultgraph {key: $run})
UNWIND $rows AS row
MATCH (node:Faultgraph {key: $revision + '/node/' + row.node})
CREATE (run)-[:MEASURED {
  kind: row.kind, ohms: row.ohms, qualifier: row.qualifier, result: row.result,
  min_ohms: row.min_ohms, max_ohms: row.max_ohms, other: row.other, end: row.end,
  status: row.status, retest: row.retest, found: row.found, against: row.against,
  volts: row.volts, value: row.value, min_value: row.min_value, max_value: row.max_value,
  unit: row.unit
}]->(node)

// name: create_labels
MATCH (run:Faultgraph {key: $run})
UNWIND $rows AS row
MATCH (node:Faultgraph {key: $revision + '/node/' + row.node})
CREATE (run)-[:LABELLED {label: row.label}]->(node)

// name: twins
// Runs of the same serial with the same readings and header.
MATCH (:Faultgraph {key: $aircraft})-[:HAS_RUN]->(run {digest: $digest, header: $header})
WHERE coalesce(run.serial, '') = coalesce($serial, '')
MATCH (airframe)-[:HAS_TEST]->(run)
RETURN run.key AS key, run.files AS files, run.received AS received,
       head([(run)-[:FOLLOWS]->(last) | last.key] + [(run)-[:RETEST_OF]->(it) | it.key]) AS follows,
       EXISTS {
         MATCH (airframe)-[:HAS_TEST]->(other)
         WHERE other <> run AND CASE WHEN run.dated THEN other.date = run.date
                                     ELSE other.received > run.received END
       } OR EXISTS {
         MATCH (airframe)-[:HAS_TEST]->()-[:HAS_CONFIRMATION]->(said)
         WHERE said.recorded > run.received
           AND (NOT run.dated OR coalesce(said.repaired_on, date(said.recorded)) = run.date)
       } AS worked_on_since
ORDER BY run.received DESC

// name: has_confirmations
RETURN EXISTS { (:Faultgraph {key: $key})-[:HAS_CONFIRMATION]->() }

// name: file_labels
MATCH (:Faultgraph {key: $key})-[labelled:LABELLED]->(node)
RETURN collect([node.name, labelled.label])

// name: carry_confirmations
// Those whose nodes read as they did go on to the new readings.
MATCH (:Faultgraph {key: $key})-[:HAS_CONFIRMATION|HAD_CONFIRMATION]->(said {test: $old})
WHERE NOT EXISTS { (said)-[:COVERS]->(node) WHERE node.name IN $changed }
SET said.test = $new

// name: delete_readings
MATCH (:Faultgraph {key: $key})-[old:MEASURED|LABELLED|OF_REVISION]->()
DELETE old
