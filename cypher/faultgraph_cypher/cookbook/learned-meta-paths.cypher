// The heaviest meta-paths in each channel of a wiring model.
// param $model (text) = null : the model's name; the current one if null
// param $top (integer) = 3 : how many to show for each channel
MATCH (model:Faultgraph:Model {scope: 'wiring'})-[:LEARNED]->(path)
WHERE model.name = $model OR ($model IS NULL AND model.current)
WITH model, path ORDER BY path.weight DESC
WITH model, path.channel AS channel, collect(path)[..$top] AS heaviest
UNWIND heaviest AS path
RETURN model.name AS model, channel, path.path AS meta_path, path.weight AS weight
ORDER BY channel, weight DESC
