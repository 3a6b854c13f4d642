// name: failures
MATCH (rig:Rig:Faultgraph) WHERE NOT EXISTS { (rig)-[:HAS_EVENT]->() }
WITH rig, COLLECT {
  MATCH (rig)-[:HAS_RUN]->(run) WHERE run.failed IS NOT NULL RETURN run ORDER BY run.failed, run.name
} AS runs
UNWIND range(1, size(runs)) AS number
WITH rig, number, runs[number - 1] AS run
CREATE (rig)-[:HAS_EVENT]->(:Faultgraph:RigEvent {
  key: rig.key + '/event/' + toString(number), number: number, kind: 'failure', unit: run.unit,
  run: run.name, by: run.failed_by, recorded: run.failed
})

// name: all_clears
// Every earlier model is outdated, so only people's confirmations still clear a run.
MATCH (rig:Rig:Faultgraph)-[:HAS_RUN]->(run) WHERE run.why_not IS NULL
WITH rig, run, COLLECT {
  MATCH (run)-[:HAS_CONFIRMATION]->(said) WHERE said.withdrawn IS NULL
  RETURN said ORDER BY said.number
} AS confirmations
WITH run, CASE
  WHEN run.failed IS NOT NULL THEN ['failed']
  WHEN size(run.outside_limits) > 0 THEN ['out of limits']
  WHEN all(moment IN range(1, run.moments) WHERE coalesce(
    last([said IN confirmations WHERE said.first <= moment <= said.last | said.label]) = rig.healthy,
    false
  )) THEN []
  WHEN EXISTS { (run)-[:HAS_DIAGNOSIS]->() } THEN ['outdated']
  ELSE ['not diagnosed'] END AS why_not
SET run.healthy = size(why_not) = 0, run.why_not = why_not

// name: lives
MATCH (unit:RigUnit:Faultgraph)
REMOVE unit.life_left, unit.life_left_least, unit.life_left_most
