// The relations that broke in a rig's runs, by the current model.
// The strain is 1 at the limit. The residual is from what the parameter's partners predict.
// param $rig (text) : the rig's name
// param $run (text) = null : one run; every run if null
MATCH (rig:Faultgraph:Rig {name: $rig})-[:HAS_MODEL]->(model {current: true})
MATCH (rig)-[:HAS_RUN]->(run) WHERE $run IS NULL OR run.name = $run
MATCH (run)-[:HAS_DIAGNOSIS]->(diagnosis {model: model.name})-[broke:BROKE]->(parameter)
WITH run, diagnosis, broke, parameter ORDER BY run.number, broke.strain DESC
RETURN run.name AS run, diagnosis.verdict AS verdict, parameter.name AS parameter,
       COLLECT {
         MATCH (parameter)-[follows:FOLLOWS]->(partner)
         RETURN partner.name ORDER BY follows.weight DESC
       } AS follows,
       broke.strain AS strain, broke.residual AS residual, broke.onset AS onset
