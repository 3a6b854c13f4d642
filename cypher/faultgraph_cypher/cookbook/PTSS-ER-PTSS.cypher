// Meta-path load simulator, rudder, load simulator: the earlier moments that each moment sees.
// Both hops look back in time, and the pair lies within one window's length. The score is the
// graph model's attention, once the run is diagnosed. rudder-meta-path takes any subsystem.
// param $rig (text) : the rig's name
// param $run (text) : the run's name
// param $model (text) = null : the model whose edges to follow; the current one if null
MATCH (rig:Faultgraph:Rig {name: $rig})-[:HAS_MODEL]->(model)
WHERE model.name = $model OR ($model IS NULL AND model.current)
MATCH (rig)-[:HAS_RUN]->(:Faultgraph {name: $run})-[:HAS_MOMENT]->()-[:HAS_SUBSYSTEM]->(later:PTSS)
MATCH (later)-[:CORRELATES {model: model.name}]->(:ER)-[:CORRELATES {model: model.name}]->(earlier:PTSS)
WHERE 0 < later.moment - earlier.moment < model.window
WITH DISTINCT model, later, earlier
OPTIONAL MATCH (later)-[attention:ATTENDS_TO {model: model.name}]->(earlier)
RETURN later.moment AS moment, earlier.moment AS earlier_moment, attention.score AS score
ORDER BY moment, earlier_moment
