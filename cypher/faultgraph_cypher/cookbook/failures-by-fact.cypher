// Faults by what the logs state, such as the shift, the fixture or the humidity.
// These are counts: `patterns` says which are more than chance.
// A fault counts in the run that first saw it. People, serials and dates are listed only by name.
// param $aircraft (text) : the aircraft's name
// param $fact (text) = null : one fact, as the logs name it; every condition if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE NOT run.withdrawn
WITH run, EXISTS { (run)<-[:SEEN_IN]-() } AS failed,
     [(run)<-[:SEEN_IN {first: true}]-(fault) | fault.real] AS real
MATCH (run)-[:STATES]->(fact)
WHERE CASE WHEN $fact IS NULL THEN fact.kind = 'condition' ELSE toLower(fact.name) = toLower($fact) END
WITH fact.name AS fact, fact.text AS value, fact.number AS number, count(run) AS runs,
     count(DISTINCT run.airframe) AS airframes, count(CASE WHEN failed THEN 1 END) AS failed_runs,
     sum(size([it IN real WHERE it])) AS real_faults,
     sum(size([it IN real WHERE NOT it])) AS set_up_faults
RETURN fact, value, number, runs, airframes, failed_runs, real_faults, set_up_faults,
       round(toFloat(real_faults) / airframes, 2) AS real_faults_per_airframe
ORDER BY fact, number, value
