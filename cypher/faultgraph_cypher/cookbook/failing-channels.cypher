// Pins that fail continuity on several serials with one tester: check its channel too.
// These are counts: `patterns` lists, as a `lead`, those that are more than chance.
// Failures that a loose connector or swapped plugs explain are left out.
// A run that names no tester may have been on any, so it counts with each that is named.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest serials worth listing
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)-[:EXPLAINS]->(node)
WHERE NOT run.withdrawn AND finding.kind IN ['wire', 'tester channel']
  AND EXISTS { (run)-[:MEASURED {kind: 'continuity', result: 'fail'}]->(node) }
WITH node.equipment AS connector, node.plug AS plug, node.pin AS pin,
     collect(DISTINCT run.tester) AS testers, collect(run) AS runs
UNWIND CASE WHEN testers = [] THEN [null] ELSE testers END AS tester
UNWIND [run IN runs WHERE coalesce(run.tester = tester, true)] AS run
WITH tester, connector, plug, pin, collect(DISTINCT run.serial) AS serials
WHERE size(serials) >= $times
RETURN tester, connector, plug, pin, serials
ORDER BY size(serials) DESC, plug, pin
