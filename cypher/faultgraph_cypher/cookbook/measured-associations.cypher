// How much likelier a node is to fail, where its partner on a meta-path has the same fault.
// `score` is the least that the paper gives such partners, and `weight` is TN-GTN's.
// param $aircraft (text) : the aircraft's name
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_ASSOCIATION]->(a)
USING INDEX SEEK aircraft:Faultgraph(name)
RETURN a.cause AS cause, a.meta_path AS meta_path, a.ratio AS ratio, a.ratio_low AS ratio_low,
       a.ratio_high AS ratio_high, a.score AS score, a.weight AS weight
ORDER BY cause, ratio DESC
