// name: diagnosed
UNWIND $runs AS key
MATCH (:Faultgraph {key: key + '/' + $model + '/diagnosis'})
RETURN collect(key)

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
