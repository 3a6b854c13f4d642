// Which of a rig's runs have the all-clear, and what withholds it from the others.
// param $rig (text) : the rig's name
MATCH (:Faultgraph:Rig {name: $rig})-[:HAS_RUN]->(run)
WITH run ORDER BY run.number
RETURN run.name AS run, run.unit AS unit, run.date AS date, run.healthy AS healthy,
       run.why_not AS why_not
