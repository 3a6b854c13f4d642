// The tester's ZIF connectors that keep failing, by maker.
// A run's own hook-up counts. `pattern` says whether that is more often than chance.
// A run and its retests count once. Findings that name two possible connectors count for both.
// A run that names no tester may have been on any, so it counts with each that is named.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest runs worth listing
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (run)<-[seen:SEEN_IN {diagnosis: 'Fault1'}]-()
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding {rank: seen.rank})-[:AT]->(connector:Equipment)
WHERE EXISTS { (run)-[:USED]->(connector) }
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
WITH connector.manufacturer AS maker, connector.name AS connector,
     collect(DISTINCT run.tester) AS testers, collect([run, coalesce(first, run)]) AS failures
UNWIND CASE WHEN testers = [] THEN [null] ELSE testers END AS tester
UNWIND [failure IN failures WHERE coalesce(failure[0].tester = tester, true)] AS failure
WITH maker, connector, tester, count(DISTINCT failure[1]) AS runs, max(failure[0].date) AS last_seen
WHERE runs >= $times
RETURN maker, connector, tester, runs, last_seen, EXISTS {
  MATCH (:Faultgraph:Aircraft {name: $aircraft})-[:HAS_PATTERN]->({kind: 'tester connector'})
        -[:AT]->({name: connector})
} AS pattern
ORDER BY pattern DESC, maker, runs DESC, connector
