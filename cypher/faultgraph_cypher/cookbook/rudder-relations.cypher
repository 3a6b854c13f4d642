// Which parameters each of a rig's parameters follows when the rig is healthy.
// The slope is in the parameters' own units, and one parameter's weights add up to 1.
// param $rig (text) : the rig's name
// param $parameter (text) = null : one parameter; every parameter if null
MATCH (:Faultgraph:Rig {name: $rig})-[:HAS_MODEL]->({current: true})-[:HAS_PARAMETER]->(parameter)
WHERE $parameter IS NULL OR parameter.name = $parameter
MATCH (parameter)-[follows:FOLLOWS]->(partner)
RETURN parameter.subsystem AS subsystem, parameter.name AS parameter, partner.name AS follows,
       partner.subsystem AS in_subsystem, follows.slope AS slope,
       round(follows.weight, 3) AS weight
ORDER BY subsystem, parameter, weight DESC
