// A run's findings, quick set-up fixes first, with their faults' present state.
// The cause is a person's, where one has confirmed it.
// param $aircraft (text) : the aircraft's name
// param $run (text) : the run's name
// param $serial (text) = null : its serial, where several airframes have a run of that name
MATCH (run:Faultgraph:TestRun {name: $run, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
MATCH (run)<-[seen:SEEN_IN]-(fault)
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
OPTIONAL MATCH (finding:Faultgraph {key: diagnosis.key + '/' + toString(seen.rank)})
RETURN run.serial AS serial, seen.rank AS rank, seen.cause AS cause, seen.where AS where,
       seen.action AS action, seen.nodes AS nodes, finding.confidence AS confidence,
       coalesce(finding.review, true) AND seen.confirmed IS NULL AS review,
       finding.evidence AS evidence, fault.id AS fault, fault.state AS state, fault.why AS why,
       finding.check AS check,
       [n IN range(0, size(coalesce(finding.belongs_at, [])) - 1) |
         finding.belongs_at[n] + ' is at ' + finding.found_at[n]] AS moves
ORDER BY serial, rank, nodes DESC
