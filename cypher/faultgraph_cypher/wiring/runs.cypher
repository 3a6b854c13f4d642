// name: as_runs
// The ending of each statement that finds runs.
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
RETURN run.key AS key, run.aircraft AS aircraft, run.name AS name, run.serial AS serial,
       run.revision AS revision, run.date AS date, run.tester AS tester, run.stored AS stored,
       run.digest AS digest, first.key AS retest_of
ORDER BY date, stored, key

// name: by_key
MATCH (run:Faultgraph {key: $key})

// name: by_name
MATCH (run:Faultgraph:TestRun {name: $name, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)

// name: all
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_RUN]->(run)
WHERE $aircraft IS NULL OR aircraft.name = $aircraft

// name: labelled
MATCH (:Aircraft:Faultgraph)-[:HAS_RUN]->(run)
WHERE EXISTS { (run)-[:LABELLED|HAS_CONFIRMATION]->() }

// name: retests
MATCH (:Faultgraph {key: $key})<-[:RETEST_OF]-(run)

// name: other_airframes
MATCH (this:Faultgraph {key: $key})-[:OF_REVISION]->()<-[:OF_REVISION]-(other)
WHERE other.serial <> this.serial AND other.date <= this.date
  AND coalesce(other.tester, '') = coalesce(this.tester, '')
  AND NOT EXISTS { (other)-[:RETEST_OF]->() }
WITH other ORDER BY other.date, other.stored
WITH other.serial AS serial, last(collect(other)) AS run
WITH run ORDER BY run.date DESC, run.stored DESC LIMIT $most

// name: merge_run
MATCH (aircraft:Faultgraph {key: $aircraft})
MATCH (revision:Faultgraph {key: $revision})
MERGE (run:Faultgraph {key: $key})
SET run:TestRun, run += $given, run.aircraft = aircraft.name, run.revision = revision.number,
    run.date = coalesce($date, run.date, $today), run.tester = coalesce($tester, run.tester),
    run.header = $header, run.stored = datetime()
MERGE (aircraft)-[:HAS_RUN]->(run)
CREATE (run)-[:OF_REVISION]->(revision)
WITH run
MATCH (first:Faultgraph {key: $retest_of})
OPTIONAL MATCH (run)-[before:RETEST_OF]->()
DELETE before
CREATE (run)-[:RETEST_OF]->(first)

// name: create_readings
MATCH (run:Faultgraph {key: $run})
UNWIND $rows AS row
MATCH (node:Faultgraph {key: $revision + '/node/' + row.node})
CREATE (run)-[:MEASURED {
  kind: row.kind, ohms: row.ohms, qualifier: row.qualifier, result: row.result,
  min_ohms: row.min_ohms, max_ohms: row.max_ohms, other: row.other, end: row.end,
  status: row.status, retest: row.retest, found: row.found
}]->(node)

// name: create_labels
MATCH (run:Faultgraph {key: $run})
UNWIND $rows AS row
MATCH (node:Faultgraph {key: $revision + '/node/' + row.node})
CREATE (run)-[:LABELLED {label: row.label}]->(node)

// name: readings
MATCH (:Faultgraph {key: $key})-[r:MEASURED]->(node)
WHERE $nodes IS NULL OR node.name IN $nodes
RETURN collect([
  node.name, r.other, r.kind, r.ohms, r.qualifier, r.min_ohms, r.max_ohms, r.status, r.retest,
  r.found, r.result
])

// name: not_passed
MATCH (:Faultgraph {key: $key})-[r:MEASURED]->(node) WHERE r.result <> 'pass'
RETURN collect(DISTINCT node.name)

// name: failed_continuity
MATCH (:Faultgraph {key: $key})-[:MEASURED {result: 'fail', kind: 'continuity'}]->(node)
RETURN collect(node.index)

// name: labels
MATCH (:Faultgraph {key: $key})-[labelled:LABELLED]->(node)
RETURN collect([node.name, labelled.label]) AS rows
UNION ALL
MATCH (:Faultgraph {key: $key})-[:HAS_CONFIRMATION]->(confirmation)-[:COVERS]->(node)
WITH node, confirmation ORDER BY confirmation.recorded
RETURN collect([node.name, confirmation.cause]) AS rows

// name: has_confirmations
RETURN EXISTS { (:Faultgraph {key: $key})-[:HAS_CONFIRMATION]->() }

// name: delete_readings
MATCH (:Faultgraph {key: $key})-[old:MEASURED|LABELLED|OF_REVISION]->()
DELETE old

// name: delete_run
MATCH (run:Faultgraph {key: $key})
OPTIONAL MATCH (run)-[:HAS_CONFIRMATION|HAD_CONFIRMATION]->(confirmation)
DETACH DELETE confirmation, run
