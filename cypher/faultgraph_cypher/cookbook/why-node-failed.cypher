// Why a node failed: each reading against its limit, its diagnosis, and the finding behind it.
// param $aircraft (text) : the aircraft's name
// param $run (text) : the run's name
// param $serial (text) = null : its serial, where several airframes have a run of that name
// param $node (text) : the node's name
MATCH (run:Faultgraph:TestRun {name: $run, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
MATCH (run)-[:OF_REVISION]->(revision)
MATCH (node:Faultgraph {key: revision.key + '/node/' + $node})
// DISTINCT makes the search go on from the node, and not from all of the run's readings.
WITH DISTINCT run, node
MATCH (run)-[reading:MEASURED]->(node)
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
OPTIONAL MATCH (diagnosis)-[verdict:DIAGNOSED]->(node)
OPTIONAL MATCH (node)<-[explains:EXPLAINS]-(finding)<-[:FOUND]-(diagnosis)
WHERE reading.result = 'fail' AND reading.kind IN explains.tests
  AND (reading.other IS NULL OR coalesce(reading.other IN explains.others, true))
OPTIONAL MATCH (run)<-[seen:SEEN_IN {rank: finding.rank}]-(fault) WHERE node.name IN fault.pins
RETURN run.serial AS serial, node.plug AS plug, node.pin AS pin, reading.kind AS test,
       reading.other AS against, reading.qualifier AS qualifier, reading.ohms AS ohms,
       reading.min_ohms AS min_ohms, reading.max_ohms AS max_ohms, reading.result AS result,
       verdict.label AS diagnosis, verdict.confidence AS confidence, finding.rank AS finding,
       seen.cause AS cause, seen.where AS where, finding.evidence AS evidence,
       fault.id AS fault, fault.state AS state
ORDER BY serial, test, against
