// name: as_runs
// The ending of each statement that finds runs.
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
RETURN run.key AS key, run.aircraft AS aircraft, run.name AS name, run.serial AS serial,
       run.revision AS revision, run.date AS date, run.tester AS tester, run.stored AS stored,
       run.digest AS digest, first.key AS retest_of, run.time AS time, run.id AS id,
       run.airframe AS airframe, run.by AS by, run.offset AS offset, run.hook_up AS hook_up,
       run.dated AS dated, run.readings AS readings,
       head([(run)-[:OF_REVISION]->(revision) | revision.key]) AS revision_key
ORDER BY coalesce(run.tested_from, run.received), stored, retest_of IS NOT NULL, key

// name: by_key
MATCH (run:Faultgraph {key: $key})

// name: by_keys
UNWIND $keys AS runKey
MATCH (run:Faultgraph {key: runKey})

// name: by_name
MATCH (run:Faultgraph:TestRun {name: $name, aircraft: $aircraft})
USING INDEX SEEK run:Faultgraph(name)

// name: all
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_RUN]->(run)
WHERE $aircraft IS NULL OR aircraft.name = $aircraft

// name: labelled
MATCH (:Aircraft:Faultgraph)-[:HAS_RUN]->(run)
WHERE NOT run.withdrawn AND EXISTS { (run)-[:LABELLED|HAS_CONFIRMATION]->() }

// name: retests
MATCH (:Faultgraph {key: $key})<-[:RETEST_OF]-(run)

// name: of_airframe
MATCH (:Faultgraph {key: $key})-[:HAS_TEST]->(run)

// name: outdated
MATCH (:Faultgraph {key: $key})-[:HAS_TEST]->(run)-[:CURRENT_DIAGNOSIS]->({outdated: true})

// name: to_judge_again
MATCH (:Faultgraph {key: $key})-[:HAS_TEST]->(run {judge_again: true})
REMOVE run.judge_again
WITH run

// name: serials_like
MATCH (airframe:Faultgraph {name: $name})
USING INDEX SEEK airframe:Faultgraph(name)
WHERE airframe:Airframe AND EXISTS { (airframe)-[:HAS_TEST|HAS_DISPOSITION]->() }
RETURN collect(airframe.serial)

// name: airframe
MATCH (it:Faultgraph {key: $key}) WHERE it.verdict IS NOT NULL RETURN [it.aircraft, it.serial]

// name: merge_airframe
MATCH (aircraft:Faultgraph {key: $aircraft})
MERGE (airframe:Faultgraph {key: $airframe})
SET airframe:Airframe, airframe.aircraft = aircraft.name, airframe.serial = $serial
MERGE (aircraft)-[:HAS_AIRFRAME]->(airframe)

// name: join_airframe
MATCH (aircraft)-[:HAS_RUN]->(run:Faultgraph {key: $run})
MERGE (airframe:Faultgraph {key: $airframe})
SET airframe:Airframe, airframe.aircraft = aircraft.name, airframe.serial = run.serial,
    run.airframe = $airframe
MERGE (aircraft)-[:HAS_AIRFRAME]->(airframe)
MERGE (airframe)-[:HAS_TEST]->(run)
WITH airframe, run
OPTIONAL MATCH (other:Airframe)-[before:HAS_TEST]->(run) WHERE other <> airframe
DELETE before
WITH DISTINCT run

// name: summaries
UNWIND $runs AS runKey
MATCH (run:Faultgraph {key: runKey})-[:OF_REVISION]->(revision)
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(d)
WITH run, revision, first, d, CASE WHEN d IS NOT NULL THEN 0 END AS none
RETURN run.aircraft AS aircraft, run.name AS run, run.serial AS serial, run.date AS date,
       run.tester AS tester, run.revision AS revision, first.name AS retest_of, run.tests AS tests,
       d.model AS model, run.nodes AS tested, revision.testable_nodes - run.nodes AS untested,
       coalesce(d.success, none) AS passed, coalesce(d.inconclusive, none) AS inconclusive,
       none + run.pseudo_nodes AS pseudo_nodes, none + run.real_nodes AS real_nodes,
       none + run.pseudo_findings AS pseudo_findings, none + run.real_findings AS real_findings,
       toString(run.time) AS time, run.failures_only AS failures_only, run.withdrawn AS withdrawn

// name: labels
MATCH (:Faultgraph {key: $key})-[labelled:LABELLED]->(node)
RETURN collect([node.name, labelled.label]) AS rows
UNION ALL
MATCH (:Faultgraph {key: $key})-[:HAS_CONFIRMATION]->(confirmation)-[:COVERS]->(node)
WITH node, confirmation ORDER BY confirmation.recorded
RETURN collect([node.name, confirmation.cause]) AS rows
