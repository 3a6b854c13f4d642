// Plugs that are swapped again and again: candidates for a label or a keyed lead.
// A run and its retests count once, and a finding that a check overruled doesn't count.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest runs worth listing
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (run)<-[seen:SEEN_IN {diagnosis: 'Fault2'}]-()
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
WITH seen.where AS plugs, count(DISTINCT coalesce(first, run)) AS runs,
     collect(DISTINCT run.serial) AS serials, max(run.date) AS last_seen
WHERE runs >= $times
RETURN plugs, runs, serials, last_seen
ORDER BY runs DESC, plugs
