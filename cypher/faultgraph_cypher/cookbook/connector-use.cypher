// Which airframes were on each tester connector, and how often it was at fault.
// A run's own hook-up counts. Each tester has connectors of its own.
// param $aircraft (text) : the aircraft's name
// param $connector (text) = null : one tester connector; all if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
WITH run, [(run)<-[:SEEN_IN {real: false}]-()-[:AT]->(at:Equipment) | at.name] AS faulty
MATCH (run)-[used:USED]->(connector) WHERE $connector IS NULL OR connector.name = $connector
WITH run, faulty, used, connector ORDER BY run.serial
RETURN connector.name AS connector, run.tester AS tester, count(run) AS runs,
       count(DISTINCT run.airframe) AS airframes, collect(DISTINCT run.serial) AS serials,
       sum(used.pins) AS pins_read, min(run.date) AS first_used, max(run.date) AS last_used,
       count(CASE WHEN connector.name IN faulty THEN 1 END) AS runs_at_fault
ORDER BY connector, tester
