// Which subsystem drives each fault of a rig, and through which parameters.
// Over all that the current model has diagnosed. A fault's shares add up to 1.
// param $rig (text) : the rig's name
MATCH (:Faultgraph:Rig {name: $rig})-[:HAS_MODEL]->(model {current: true})
MATCH (model)<-[:MADE_BY]-(:RigDiagnosis)-[said:DIAGNOSES]->()
UNWIND range(0, size(said.drivers) - 1) AS n
WITH said.state AS fault, said.driver_subsystems[n] AS subsystem, said.drivers[n] AS parameter,
     sum(said.driver_shares[n]) AS weight
ORDER BY weight DESC
WITH fault, subsystem, sum(weight) AS weight, collect(parameter)[..3] AS parameters
WITH fault, sum(weight) AS total,
     collect({subsystem: subsystem, weight: weight, parameters: parameters}) AS parts
UNWIND parts AS part
RETURN fault, part.subsystem AS subsystem, round(part.weight / total, 3) AS share,
       part.parameters AS parameters
ORDER BY fault, share DESC
