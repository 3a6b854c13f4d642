// name: create
MATCH (run:Faultgraph {key: $run})
WITH run, COUNT { (run)-[:HAS_CONFIRMATION]->() } + 1 AS number
CREATE (run)-[:HAS_CONFIRMATION]->(:Faultgraph:RigConfirmation {
  key: $run + '/confirmation/' + toString(number), number: number, label: $label,
  first: $first, last: $last, note: $note, confirmed: datetime()
})

// name: list
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})-[:HAS_CONFIRMATION]->(it)
WITH run, it ORDER BY run.number, it.number
RETURN run.name AS run, it.label AS label, it.first AS first, it.last AS last, it.note AS note,
       it.confirmed AS confirmed

// name: delete
MATCH (:Faultgraph {key: $run})-[:HAS_CONFIRMATION]->(it)
DETACH DELETE it
RETURN count(*)
