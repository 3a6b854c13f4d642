// The pins that a run's airframe owes now, with the tests and the faults that ask for them.
// A pin with no fault had an inconclusive reading. `findings` are the faults' ranks in this run.
// param $aircraft (text) : the aircraft's name
// param $run (text) : the run's name
// param $serial (text) = null : its serial, where several airframes have a run of that name
MATCH (run:Faultgraph:TestRun {name: $run, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
MATCH (run)<-[:HAS_TEST]-()-[:HAS_FAULT*0..1]->(owing)
MATCH (run)-[:OF_REVISION]->(revision)
WITH run, revision, owing, head([(owing)-[seen:SEEN_IN]->(run) | seen.rank]) AS rank,
     owing.owed_nodes AS nodes, owing.owed_others AS others, owing.owed_tests AS kinds
UNWIND range(0, size(nodes) - 1) AS n
UNWIND [name IN [nodes[n], others[n]] WHERE name <> ''] AS name
OPTIONAL MATCH (node:Faultgraph {key: revision.key + '/node/' + name})
RETURN run.serial AS serial, name AS node, node.plug AS plug, node.pin AS pin,
       collect(DISTINCT rank) AS findings, collect(DISTINCT owing.id) AS faults,
       collect(DISTINCT kinds[n]) AS tests
ORDER BY serial, node
