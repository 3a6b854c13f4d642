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
  MATCH (rig)-[:HAS_WATCHED|HAS_EVENT]->(node)
  DETACH DELETE node
}
OPTIONAL MATCH (series:Faultgraph)
WHERE series.key STARTS WITH 'series/' + $key + '/'
DETACH DELETE rig, series

// name: describe_model
MATCH (rig:Faultgraph {key: $key}), (model:Faultgraph {key: $model})
SET model += $properties
MERGE (rig)-[:HAS_MODEL]->(model)

// name: create_parameters
MATCH (model:Faultgraph {key: $model})
UNWIND $rows AS row
MERGE (subsystem:Faultgraph {key: $model + '/subsystem/' + row.subsystem})
ON CREATE SET subsystem:RigSubsystem, subsystem.name = row.subsystem, subsystem.model = model.name
CREATE (model)-[:HAS_PARAMETER]->(it:Faultgraph:RigParameter)-[:MEASURES]->(subsystem)
SET it = row, it.key = $model + '/parameter/' + row.parameter, it.name = row.parameter,
    it.parameter = null, it.model = model.name

// name: relate_parameters
UNWIND $rows AS row
MATCH (parameter:Faultgraph {key: $model + '/parameter/' + row.parameter})
MATCH (partner:Faultgraph {key: $model + '/parameter/' + row.follows})
CREATE (parameter)-[:FOLLOWS {slope: row.slope, weight: row.weight}]->(partner)

// name: relate_subsystems
MATCH (:Faultgraph {key: $model})-[:HAS_PARAMETER]->(parameter)-[follows:FOLLOWS]->(partner)
MATCH (parameter)-[:MEASURES]->(subsystem), (partner)-[:MEASURES]->(other)
WHERE subsystem <> other
WITH subsystem, other, count(*) AS relations, sum(follows.weight) AS weight
CREATE (subsystem)-[:FOLLOWS {
  relations: relations, weight: weight / COUNT { (subsystem)<-[:MEASURES]-() }
}]->(other)

// name: relations
MATCH (:Faultgraph {key: $model})-[:HAS_PARAMETER]->(parameter)-[follows:FOLLOWS]->(partner)
RETURN parameter.name AS parameter, partner.name AS follows, follows.slope AS slope,
       follows.weight AS weight
ORDER BY parameter, weight DESC

// name: delete_relations
MATCH (:Faultgraph {key: $model})-[:HAS_PARAMETER]->(parameter)-[:MEASURES]->(subsystem)
WITH collect(parameter) + collect(DISTINCT subsystem) AS nodes
FOREACH (node IN nodes | DETACH DELETE node)
