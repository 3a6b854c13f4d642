// name: create
MATCH (rig:Faultgraph {key: $rig})
WITH rig, coalesce(rig.runs_added, 0) AS before
SET rig.runs_added = before + size($runs)
WITH rig, before
UNWIND range(0, size($runs) - 1) AS place
CREATE (rig)-[:HAS_RUN]->(run:Faultgraph:RigRun)
SET run = $runs[place], run.rig = rig.name, run.number = before + place + 1, run.added = datetime()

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
RETURN run {.key, .name, .file, .unit, .moments, .fingerprint} AS run

// name: find
UNWIND $keys AS key
MATCH (run:Faultgraph {key: key})
RETURN run {.key, .name, .file, .unit, .moments, .fingerprint} AS run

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
