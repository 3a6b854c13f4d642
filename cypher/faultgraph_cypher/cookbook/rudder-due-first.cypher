// A rig's units that are due first, by the current model.
// Life left is in runs, with the least and the most (90%). It needs units recorded as failed.
// Until then, units are listed by the runs left before a parameter leaves its healthy range.
// param $rig (text) : the rig's name
MATCH (:Faultgraph:Rig {name: $rig})-[:HAS_UNIT]->(unit)-[:LATEST_RUN]->(run)
WHERE NOT unit.failed
RETURN unit.name AS unit, unit.life_left AS life_left, unit.life_left_least AS life_left_least,
       unit.life_left_most AS life_left_most, unit.outlook AS outlook, unit.moving AS moving,
       unit.runs_left AS runs_left, run.name AS latest_run
ORDER BY life_left, runs_left, unit
