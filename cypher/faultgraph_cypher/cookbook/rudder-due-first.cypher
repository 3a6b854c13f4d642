// A rig's units that are due first, by the current model.
// First come those that get no figure: faulty, out of range, or unlike any unit that failed.
// Life left is in runs, with the least and the most (90%). It needs units recorded as failed.
// Until then, units with no all-clear come first, by the runs left in their healthy range.
// param $rig (text) : the rig's name
MATCH (:Faultgraph:Rig {name: $rig})-[:HAS_UNIT]->(unit)-[:LATEST_RUN]->(run)
WHERE NOT unit.failed
WITH unit, run ORDER BY unit.no_life, unit.life_left, run.healthy, unit.runs_left, unit.name
RETURN unit.name AS unit, unit.life_left AS life_left, unit.life_left_least AS life_left_least,
       unit.life_left_most AS life_left_most, unit.no_life AS no_life, unit.outlook AS outlook,
       unit.moving AS moving, unit.runs_left AS runs_left, run.name AS latest_run
