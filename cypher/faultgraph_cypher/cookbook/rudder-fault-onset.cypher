// When the fault in each of a rig's runs began, by the current model.
// The onset is the verdict's own, counted from 1. Any other state in the run has its own too.
// param $rig (text) : the rig's name
// param $run (text) = null : one run; every run if null
MATCH (rig:Faultgraph:Rig {name: $rig})-[:HAS_MODEL]->(model {current: true})
MATCH (rig)-[:HAS_RUN]->(run) WHERE $run IS NULL OR run.name = $run
MATCH (run)-[:HAS_DIAGNOSIS]->(diagnosis {model: model.name})
MATCH (moment:Faultgraph {key: run.key + '/' + toString(diagnosis.onset)})
WITH run, diagnosis, moment ORDER BY run.number
RETURN run.name AS run, diagnosis.verdict AS verdict, diagnosis.onset AS onset,
       moment.time AS time, run.moments AS moments, diagnosis.drivers AS drivers,
       diagnosis.also AS also, diagnosis.also_onsets AS also_onsets
