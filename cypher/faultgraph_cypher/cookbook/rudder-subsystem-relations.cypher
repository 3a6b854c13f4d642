// How much each of a rig's subsystems follows each other one when the rig is healthy.
// The weight is the share of its parameters' relations that lead there.
// param $rig (text) : the rig's name
MATCH (:Faultgraph:Rig {name: $rig})-[:HAS_MODEL]->({current: true})
      -[:HAS_PARAMETER]->()-[:MEASURES]->(subsystem)
WITH DISTINCT subsystem
MATCH (subsystem)-[follows:FOLLOWS]->(other)
RETURN subsystem.name AS subsystem, other.name AS follows, follows.relations AS relations,
       round(follows.weight, 3) AS weight
ORDER BY subsystem, weight DESC
