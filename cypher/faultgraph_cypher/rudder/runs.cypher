// name: create
MATCH (rig:Faultgraph {key: $rig})
WITH rig, coalesce(rig.runs_added, 0) AS before
SET rig.runs_added = before + size($runs)
WITH rig, before
UNWIND range(0, size($runs) - 1) AS place
CREATE (rig)-[:HAS_RUN]->(run:Faultgraph:RigRun)
SET run = $runs[place], run.rig = rig.name, run.number = before + place + 1, run.added = datetime(),
    run.healthy = false, run.why_not = $why_not

// name: create_moments
// A row holds its run's key, the moment's properties, and those of each of its subsystems.
UNWIND $rows AS row
MATCH (run:Faultgraph {key: row[0]})
CREATE (run)-[:HAS_MOMENT]->(moment:Faultgraph:Moment)
SET moment = row[1]
FOREACH (part IN row[2] |
  CREATE (moment)-[:HAS_SUBSYSTEM]->(node:Faultgraph:Subsystem:$(part.subsystem))
  SET node = part)

// name: list
MATCH (:Faultgraph {key: $rig})-[:HAS_RUN]->(run)
WITH run ORDER BY run.number
RETURN run {.key, .name, .file, .unit, .moments, .fingerprint, date: run.date.epochMillis} AS run

// name: find
UNWIND $keys AS key
MATCH (run:Faultgraph {key: key})
RETURN run {.key, .name, .file, .unit, .moments, .fingerprint, date: run.date.epochMillis} AS run

// name: rename
// Every key of a run's nodes starts with the run's own.
MATCH (run:Faultgraph {key: $run})
CALL (run) {
  MATCH (run)-[:HAS_MOMENT]->()-[:HAS_SUBSYSTEM]->(node)
  SET node.key = $key + substring(node.key, size($run))
}
CALL (run) {
  MATCH (run)-[:HAS_MOMENT|HAS_WINDOW|HAS_DIAGNOSIS|HAS_CONFIRMATION]->(node)
  SET node.key = $key + substring(node.key, size($run))
}
CALL (run) {
  MATCH (run)<-[:HAS_RUN]-()-[:HAS_EVENT]->(event {run: run.name})
  SET event.run = $name
}
SET run.key = $key, run.name = $name

// name: place
MATCH (run:Faultgraph {key: $run})
SET run.unit = coalesce($unit, run.unit), run.date = coalesce($date, run.date)

// name: complete
MATCH (run:Faultgraph {key: $run})
SET run.unit = coalesce(run.unit, $unit), run.date = coalesce(run.date, $date)

// name: columns
MATCH (:Faultgraph {key: $run})-[:HAS_MOMENT]->(moment)
WITH moment ORDER BY moment.moment
RETURN properties(moment) AS moment,
       [(moment)-[:HAS_SUBSYSTEM]->(node) | properties(node)] AS parts

// name: regroup
// Rows are as in create_moments. A node that holds an earlier model's edges stays, but empty.
UNWIND $rows AS row
MATCH (moment:Faultgraph {key: row[1].key})
SET moment = row[1]
WITH moment, row
CALL (moment, row) {
  MATCH (moment)-[:HAS_SUBSYSTEM]->(node)
  WHERE NOT node.key IN [part IN row[2] | part.key]
  SET node = node {.key, .moment, .subsystem}
  WITH node WHERE NOT EXISTS { (node)-[:CORRELATES|ATTENDS_TO]-() }
  DETACH DELETE node
}
UNWIND row[2] AS part
MERGE (node:Faultgraph {key: part.key})
SET node = part, node:Subsystem:$(part.subsystem)
MERGE (moment)-[:HAS_SUBSYSTEM]->(node)

// name: restate
MATCH (run:Faultgraph {key: $run}) SET run += $properties

// name: outside_limits
UNWIND $rows AS row
MATCH (run:Faultgraph {key: row[0]})
SET run.outside_limits_from = row[1][0][0], run.outside_limits = [it IN row[1] | it[1]]

// name: labels
MATCH (:Faultgraph {key: $run})-[:HAS_MOMENT]->(moment)
WITH moment ORDER BY moment.moment
RETURN collect(coalesce(moment.label, ''))

// name: relabel
MATCH (run:Faultgraph {key: $run})
SET run.labels = $distinct
WITH run
MATCH (run)-[:HAS_MOMENT]->(moment)
SET moment.label = nullIf($labels[moment.moment - 1], '')

// name: delete
MATCH (run:Faultgraph {key: $run})
CALL (run) {
  MATCH (run)-[:HAS_MOMENT]->()-[:HAS_SUBSYSTEM]->(node)
  DETACH DELETE node
}
CALL (run) {
  MATCH (run)-[:HAS_MOMENT|HAS_WINDOW|HAS_DIAGNOSIS|HAS_CONFIRMATION]->(node)
  DETACH DELETE node
}
DETACH DELETE run

// name: column_names
MATCH (:Faultgraph {key: $rig})-[:HAS_RUN]->()-[:HAS_MOMENT]->(moment)
WITH DISTINCT keys(moment) AS names
UNWIND names AS name
RETURN collect(DISTINCT name)
