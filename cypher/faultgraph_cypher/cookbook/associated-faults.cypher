// A failed node's strongest failed partners, with the score and the meta-path that links them.
// param $aircraft (text) : the aircraft's name
// param $run (text) : the run's name
// param $serial (text) = null : its serial, where several airframes have a run of that name
// param $node (text) : the node's name
MATCH (run:Faultgraph:TestRun {name: $run, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
MATCH (run)-[:OF_REVISION]->(revision)
MATCH (node:Faultgraph {key: revision.key + '/node/' + $node})
MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
// DISTINCT makes the search go on from the node, and not from all of the run's nodes.
WITH DISTINCT run, diagnosis, node
MATCH (node)-[link:ASSOCIATED_WITH {diagnosis: diagnosis.key}]->(partner)
WITH DISTINCT run, diagnosis, link, partner
MATCH (diagnosis)-[verdict:DIAGNOSED]->(partner)
RETURN run.serial AS serial, partner.name AS partner, partner.plug AS plug, partner.pin AS pin,
       verdict.label AS diagnosis, link.score AS score, link.meta_path AS meta_path,
       link.weight AS weight
ORDER BY serial, score DESC, weight DESC, partner
