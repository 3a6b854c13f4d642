// name: create
MATCH (run:Faultgraph {key: $run})
WITH run, COUNT { (run)-[:HAS_CONFIRMATION]->() } + 1 AS number
CREATE (run)-[:HAS_CONFIRMATION]->(:Faultgraph:RigConfirmation {
  key: $run + '/confirmation/' + toString(number), number: number, label: $label,
  first: $first, last: $last, note: $note, by: $by, confirmed: $at
})

// name: list
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})-[:HAS_CONFIRMATION]->(it)
WITH run, it WHERE it.label IS NOT NULL
ORDER BY run.number, it.number
RETURN run.name AS run, it.number AS number, it.label AS label, it.first AS first,
       it.last AS last, it.note AS note, it.by AS by, it.confirmed.epochMillis AS confirmed,
       it.withdrawn.epochMillis AS withdrawn, it.withdrawn_by AS withdrawn_by, it.reason AS reason

// name: withdraw
MATCH (:Faultgraph {key: $run})-[:HAS_CONFIRMATION]->(it)
WHERE it.withdrawn IS NULL AND ($number IS NULL OR it.number = $number)
SET it.withdrawn = $at, it.withdrawn_by = $by, it.reason = $reason
RETURN count(*)

// name: fail
MATCH (run:Faultgraph {key: $run}) SET run.failed = $at, run.failed_by = $by

// name: labels
MATCH (:Faultgraph {key: $rig})-[:HAS_RUN]->(run)
WITH collect(run) AS runs
RETURN COLLECT { UNWIND runs AS run UNWIND run.labels AS label RETURN DISTINCT label } AS labels,
       [run IN runs WHERE EXISTS { (run)-[:HAS_CONFIRMATION]->() } | run.name] AS confirmed
