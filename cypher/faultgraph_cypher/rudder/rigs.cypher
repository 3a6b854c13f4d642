// name: save
MERGE (rig:Faultgraph {key: $key})
SET rig:Rig, rig.name = $name, rig.description = $description, rig.signals = $signals,
    rig.target = $target, rig.healthy = $healthy, rig.subsystems = $subsystems

// name: settle_signals
MATCH (rig:Faultgraph {key: $key}) SET rig.signals = $signals

// name: find
MATCH (rig:Faultgraph {key: $key})
RETURN rig.description AS description, rig.signals AS signals

// name: list
MATCH (rig:Rig)
WHERE rig.key STARTS WITH 'rig/'
OPTIONAL MATCH (rig)-[:HAS_RUN]->(run:RigRun)
WITH rig, count(run) AS runs, sum(run.moments) AS moments
RETURN rig.name AS rig, rig.target AS target, rig.healthy AS healthy,
       rig.subsystems AS subsystems, runs, moments,
       head(COLLECT { MATCH (m:Model {scope: rig.key, current: true}) RETURN m.name }) AS model
ORDER BY rig

// name: delete
MATCH (rig:Faultgraph {key: $key})
CALL (rig) {
  MATCH (rig)-[:HAS_WATCHED]->(file)
  DETACH DELETE file
}
OPTIONAL MATCH (series:Faultgraph)
WHERE series.key STARTS WITH 'series/' + $key + '/'
DETACH DELETE rig, series

// name: describe_model
MATCH (rig:Faultgraph {key: $key}), (model:Faultgraph {key: $model})
SET model += $properties
MERGE (rig)-[:HAS_MODEL]->(model)
