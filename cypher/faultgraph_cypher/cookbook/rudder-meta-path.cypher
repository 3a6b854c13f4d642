// Meta-path subsystem, target, subsystem, for a rig with subsystems of any name.
// It is CS-ER-CS with the subsystem as a parameter.
// param $rig (text) : the rig's name
// param $run (text) : the run's name
// param $subsystem (text) : a subsystem other than the target
// param $model (text) = null : the model whose edges to follow; the current one if null
MATCH (rig:Faultgraph:Rig {name: $rig})-[:HAS_MODEL]->(model)
WHERE model.name = $model OR ($model IS NULL AND model.current)
MATCH (rig)-[:HAS_RUN]->(:Faultgraph {name: $run})-[:HAS_MOMENT]->()
      -[:HAS_SUBSYSTEM]->(later {subsystem: $subsystem})
MATCH (later)-[:CORRELATES {model: model.name}]->({subsystem: rig.target})
      -[:CORRELATES {model: model.name}]->(earlier {subsystem: $subsystem})
WHERE 0 < later.moment - earlier.moment < model.window
WITH DISTINCT model, later, earlier
OPTIONAL MATCH (later)-[attention:ATTENDS_TO {model: model.name}]->(earlier)
RETURN later.moment AS moment, earlier.moment AS earlier_moment, attention.score AS score
ORDER BY moment, earlier_moment
