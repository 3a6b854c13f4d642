// A run's findings, quick set-up fixes first.
// param $aircraft (text) : the aircraft's name
// param $run (text) : the run's name
// param $serial (text) = null : its serial, where several airframes have a run of that name
MATCH (run:Faultgraph:TestRun {name: $run, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)
RETURN run.serial AS serial, finding.rank AS rank, finding.cause AS cause, finding.where AS where,
       finding.action AS action, finding.nodes AS nodes, finding.confidence AS confidence,
       finding.review AS review, finding.evidence AS evidence
ORDER BY serial, rank
