// Pins that fail continuity on several serials with one tester: suspect its channel.
// Failures that a loose connector or swapped plugs explain are left out.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest serials worth listing
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)-[:EXPLAINS]->(node)
WHERE finding.kind IN ['wire', 'tester channel']
  AND EXISTS { (run)-[:MEASURED {kind: 'continuity', result: 'fail'}]->(node) }
WITH run.tester AS tester, node.equipment AS connector, node.plug AS plug, node.pin AS pin,
     collect(DISTINCT run.serial) AS serials
WHERE size(serials) >= $times
RETURN tester, connector, plug, pin, serials
ORDER BY size(serials) DESC, plug, pin
