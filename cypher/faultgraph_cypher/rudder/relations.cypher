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

// name: list
MATCH (:Faultgraph {key: $model})-[:HAS_PARAMETER]->(parameter)-[follows:FOLLOWS]->(partner)
RETURN parameter.name AS parameter, partner.name AS follows, follows.slope AS slope,
       follows.weight AS weight
ORDER BY parameter, weight DESC

// name: broken
MATCH (:Faultgraph {key: $diagnosis})-[broke:BROKE]->(parameter)
RETURN parameter.name AS parameter, parameter.subsystem AS subsystem,
       COLLECT {
         MATCH (parameter)-[follows:FOLLOWS]->(partner)
         RETURN partner.name ORDER BY follows.weight DESC
       } AS follows,
       broke.strain AS strain, broke.share AS share, broke.onset AS onset,
       broke.residual AS residual
ORDER BY strain DESC, parameter

// name: delete
MATCH (:Faultgraph {key: $model})-[:HAS_PARAMETER]->(parameter)-[:MEASURES]->(subsystem)
WITH collect(parameter) + collect(DISTINCT subsystem) AS nodes
FOREACH (node IN nodes | DETACH DELETE node)
