// name: create
// The counter outlives removed models, so that a name never comes to mean another model.
MERGE (series:Faultgraph {key: 'series/' + $scope + '/' + $series})
SET series:ModelSeries, series.count = coalesce(series.count, 0) + 1
CREATE (model:Faultgraph:Model {
  key: $key, name: $series + '-' + toString(series.count), scope: $scope,
  created: datetime(), current: false, details: $details
})-[:HAS_WEIGHTS]->(:Faultgraph:Weights {key: $key + '/weights', data: $weights})
WITH model
UNWIND $runs AS runKey
MATCH (run:Faultgraph {key: runKey})
CREATE (model)-[:TRAINED_ON]->(run)

// name: list
MATCH (model:Model:Faultgraph {scope: $scope})
USING SCAN model:Model
RETURN model.key AS key, model.name AS name, model.created AS created,
       model.current AS current, model.details AS details, model.objection AS objection
ORDER BY created, name

// name: make_current
MATCH (model:Model:Faultgraph {scope: $scope})
USING SCAN model:Model
SET model.current = coalesce(model.key = $key, false)

// name: object
MATCH (model:Faultgraph {key: $key}) SET model.objection = $objection

// name: training_runs
MATCH (:Faultgraph {key: $key})-[:TRAINED_ON]->(run)
RETURN run.key AS key, run.name AS name ORDER BY name

// name: weights
MATCH (weights:Faultgraph {key: $key + '/weights'}) RETURN weights.data

// name: delete
MATCH (model:Faultgraph {key: $key})-[:HAS_WEIGHTS]->(weights)
DETACH DELETE model, weights
