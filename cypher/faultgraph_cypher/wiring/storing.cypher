// name: merge_run
MATCH (aircraft:Faultgraph {key: $aircraft})
MATCH (revision:Faultgraph {key: $revision})
MERGE (run:Faultgraph {key: $key})
SET run:TestRun, run += $given, run.aircraft = aircraft.name, run.revision = revision.number
MERGE (aircraft)-[:HAS_RUN]->(run)
WITH run, revision
CALL (run) {
  MATCH (run)-[old:LABELLED|OF_REVISION]->()
  DELETE old
}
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
