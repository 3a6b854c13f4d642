// name: aircraft
MATCH (aircraft:Aircraft:Faultgraph) RETURN collect(aircraft.name)

// name: runs
// First runs before their retests.
MATCH (:Faultgraph {key: $aircraft})-[:HAS_RUN]->(run) WHERE run.id IS NULL
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
RETURN run.key AS key, run.date AS date, run.stored AS stored, run.header AS header,
       run.serial AS serial,
       [(run)-[link:HAS_CONFIRMATION|HAD_CONFIRMATION]->(said) |
         said {.*, superseded: type(link) = 'HAD_CONFIRMATION'}] AS confirmations
ORDER BY first IS NOT NULL

// name: set
UNWIND $rows AS row
MATCH (node:Faultgraph {key: row.key})
SET node += row

// name: join_airframe
MATCH (aircraft)-[:HAS_RUN]->(run:Faultgraph {key: $run})
OPTIONAL MATCH (run)-[:RETEST_OF]->(first) WHERE run.serial IS NULL
MERGE (airframe:Faultgraph {key: coalesce(first.airframe, $airframe)})
SET airframe:Airframe, airframe.aircraft = aircraft.name, airframe.serial = run.serial,
    run.airframe = airframe.key
MERGE (aircraft)-[:HAS_AIRFRAME]->(airframe)
MERGE (airframe)-[:HAS_TEST]->(run)
