// The failed readings that a finding explains, and the readings that contradict it.
// param $aircraft (text) : the aircraft's name
// param $rank (integer) = null : the finding's rank; every finding if null
// param $run (text) : the run's name
// param $serial (text) = null : its serial, where several airframes have a run of that name
MATCH (run:Faultgraph:TestRun {name: $run, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)
WHERE $rank IS NULL OR finding.rank = $rank
MATCH (finding)-[link:EXPLAINS|CONTRADICTED_BY]->(node)
// DISTINCT makes the search go on from the node, and not from all of the run's readings.
WITH DISTINCT run, finding, link, node
MATCH (run)-[reading:MEASURED]->(node)
WHERE CASE type(link)
  WHEN 'EXPLAINS' THEN reading.result = 'fail' AND reading.kind IN link.tests
    AND coalesce(reading.end, 'from') = 'from'
    AND (reading.other IS NULL OR coalesce(reading.other IN link.others, true))
  ELSE reading.kind = link.kind AND coalesce(reading.other, '') = coalesce(link.other, '') END
RETURN run.serial AS serial, finding.rank AS rank, type(link) = 'EXPLAINS' AS explained,
       node.name AS node, reading.other AS against, reading.kind AS test,
       reading.qualifier AS qualifier, reading.ohms AS ohms, reading.result AS result
ORDER BY serial, rank, explained DESC, node, against, test
