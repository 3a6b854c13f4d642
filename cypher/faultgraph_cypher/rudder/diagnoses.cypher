// name: pending
UNWIND $runs AS run
MATCH (:Faultgraph {key: run.key, fingerprint: run.fingerprint})
WHERE NOT EXISTS { (:Faultgraph {key: run.key + '/' + $model + '/diagnosis'}) }
RETURN collect(run.key)

// name: of_runs
MATCH (model:Faultgraph {key: $model_key})
UNWIND $rows AS row
MATCH (run:Faultgraph {key: row.run})
CREATE (run)-[:HAS_DIAGNOSIS]->(diagnosis:Faultgraph:RigDiagnosis)-[:MADE_BY]->(model)
SET diagnosis = row, diagnosis.run = null, diagnosis.key = row.run + '/' + $model + '/diagnosis',
    diagnosis.model = $model, diagnosis.classes = $classes, diagnosis.created = datetime()

// name: of_windows
UNWIND $rows AS row
MATCH (window:Faultgraph {key: row.run + '/' + $model + '/window/' + toString(row.number)})
SET window += row, window.run = null

// name: of_moments
UNWIND $rows AS row
MATCH (diagnosis:Faultgraph {key: row.run + '/' + $model + '/diagnosis'})
MATCH (moment:Faultgraph {key: row.run + '/' + toString(row.moment)})
CREATE (diagnosis)-[said:DIAGNOSES]->(moment)
SET said = row, said.run = null, said.moment = null

// name: of_relations
UNWIND $rows AS row
MATCH (diagnosis:Faultgraph {key: row.run + '/' + $model + '/diagnosis'})
MATCH (:Faultgraph {key: $model_key})-[:HAS_PARAMETER]->(parameter {name: row.parameter})
CREATE (diagnosis)-[broke:BROKE]->(parameter)
SET broke = row, broke.run = null, broke.parameter = null

// name: linked
UNWIND $runs AS key
MATCH (:Faultgraph {key: key + '/' + $model + '/window/1'})
RETURN collect(key)

// name: create_windows
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})
WITH run, COLLECT { MATCH (run)-[:HAS_MOMENT]->(moment) RETURN moment ORDER BY moment.moment } AS all
UNWIND range(0, run.moments - 1, $size) AS start
WITH run, start, start / $size + 1 AS number, all[start..start + $size] AS moments
CREATE (run)-[:HAS_WINDOW]->(window:Faultgraph:Window {
  key: run.key + '/' + $model + '/window/' + toString(number), model: $model, number: number,
  first: start + 1, last: start + size(moments)
})
FOREACH (moment IN moments | CREATE (window)-[:CONTAINS]->(moment))

// name: nodes
// The start of the two statements below. Picking a node from this list by its place costs far
// less than looking up its key.
WITH COLLECT {
  UNWIND range(0, size($runs) - 1) AS place
  MATCH (:Faultgraph {key: $runs[place]})-[:HAS_MOMENT]->()-[:HAS_SUBSYSTEM]->(node)
  WHERE $place_of[node.subsystem] IS NOT NULL
  RETURN node ORDER BY place, node.moment, $place_of[node.subsystem]
} AS nodes
UNWIND $rows AS row
WITH row, nodes[row[0]] AS later, nodes[row[1]] AS earlier

// name: correlate
CREATE (later)-[:CORRELATES {model: $model, similarity: row[2], pearson_change: row[3]}]->(earlier)

// name: associate
CREATE (later)-[:ATTENDS_TO {model: $model, meta_path: row[2], score: row[3]}]->(earlier)

// name: delete
MATCH (run:Faultgraph {key: $run})
CALL (run) {
  MATCH (run)-[:HAS_MOMENT]->()-[:HAS_SUBSYSTEM]->()-[edge:CORRELATES|ATTENDS_TO]->()
  WHERE edge.model = $model
  DELETE edge
}
CALL (run) {
  MATCH (run)-[:HAS_WINDOW|HAS_DIAGNOSIS]->(node {model: $model})
  DETACH DELETE node
}
