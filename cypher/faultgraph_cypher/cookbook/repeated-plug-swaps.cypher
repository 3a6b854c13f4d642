// Plugs that are swapped again and again: candidates for a label or a keyed lead.
// `pattern` says whether that is more often than chance.
// A run and its retests count once, and a finding that a check overruled doesn't count.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest runs worth listing
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (run)<-[seen:SEEN_IN {diagnosis: 'Fault2'}]-(fault)
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
WITH seen.where AS plugs, count(DISTINCT coalesce(first, run)) AS runs,
     collect(DISTINCT run.serial) AS serials, max(run.date) AS last_seen,
     sum(COUNT { (fault)-[:IN_PATTERN]->() }) > 0 AS pattern
WHERE runs >= $times
RETURN plugs, runs, serials, last_seen, pattern
ORDER BY pattern DESC, runs DESC, plugs
