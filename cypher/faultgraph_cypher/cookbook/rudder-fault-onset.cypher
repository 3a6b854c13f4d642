// When each of a rig's runs stopped being healthy, by the current model.
// The onset is the first moment of the first sustained stretch, counted from 1.
// param $rig (text) : the rig's name
// param $run (text) = null : one run; every run if null
MATCH (rig:Faultgraph:Rig {name: $rig})-[:HAS_MODEL]->(model {current: true})
MATCH (rig)-[:HAS_RUN]->(run) WHERE $run IS NULL OR run.name = $run
MATCH (run)-[:HAS_DIAGNOSIS]->(diagnosis {model: model.name})
MATCH (moment:Faultgraph {key: run.key + '/' + toString(diagnosis.onset)})
WITH run, diagnosis, moment ORDER BY run.number
RETURN run.name AS run, diagnosis.verdict AS verdict, diagnosis.onset AS onset,
       moment.time AS time, run.moments AS moments, diagnosis.drivers AS drivers
