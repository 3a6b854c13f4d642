// The pins of a run that must be seen again, and the findings that ask for it.
// A pin with no finding had an inconclusive reading.
// param $aircraft (text) : the aircraft's name
// param $run (text) : the run's name
// param $serial (text) = null : its serial, where several airframes have a run of that name
MATCH (run:Faultgraph:TestRun {name: $run, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND*0..1]->(reason)-[:NEEDS_RETEST]->(node)
RETURN run.serial AS serial, node.name AS node, node.plug AS plug, node.pin AS pin,
       collect(reason.rank) AS findings
ORDER BY serial, node
