// The tester's ZIF connectors that keep failing, by maker.
// A run and its retests count once. Findings that name two possible connectors count for both.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest runs worth listing
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)-[:AT]->(connector:Equipment)
WHERE finding.kind IN ['connector', 'swapped connectors']
  AND NOT EXISTS {
    (run)-[:HAS_CONFIRMATION]->(checked)
    WHERE checked.where = finding.where AND checked.cause <> finding.diagnosis
  }
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
WITH connector.manufacturer AS maker, connector.name AS connector, run.tester AS tester,
     count(DISTINCT coalesce(first, run)) AS runs, max(run.date) AS last_seen
WHERE runs >= $times
RETURN maker, connector, tester, runs, last_seen
ORDER BY maker, runs DESC, connector
