// name: outdated
UNWIND $runs AS runKey
MATCH (run:Faultgraph {key: runKey})
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
WITH run, diagnosis
WHERE coalesce(run.assessed, '') <> coalesce(diagnosis.model + toString(diagnosis.created), '')
RETURN collect(DISTINCT run.airframe)

// name: store_airframe
MATCH (airframe:Faultgraph {key: $airframe})
SET airframe = airframe {.key, .aircraft, .serial}
SET airframe += $row
WITH airframe
MATCH (airframe)-[:HAS_FAULT]->(fault)
CALL (fault) {
  MATCH (fault)-[seen:SEEN_IN]->()
  DELETE seen
}
WITH fault WHERE NOT fault.id IN $faults
DETACH DELETE fault

// name: store_faults
MATCH (airframe:Faultgraph {key: $airframe})
UNWIND $rows AS row
MERGE (fault:Faultgraph {key: $airframe + '/fault/' + row.fault.id})
SET fault:Fault, fault += row.fault,
    fault.aircraft = airframe.aircraft, fault.serial = airframe.serial
FOREACH (_ IN CASE WHEN row.new THEN [1] ELSE [] END | CREATE (airframe)-[:HAS_FAULT]->(fault))
WITH airframe, fault, row
UNWIND row.sightings AS sighting
MATCH (airframe)-[:HAS_TEST]->(run {id: sighting.test})
CREATE (fault)-[seen:SEEN_IN]->(run)
SET seen = sighting.row

// name: store_runs
UNWIND $rows AS row
MATCH (:Faultgraph {key: $airframe})-[:HAS_TEST]->(run {id: row.id})
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
SET run += row, run.assessed = diagnosis.model + toString(diagnosis.created)

// name: store_confirmations
MATCH (:Faultgraph {key: $airframe})-[:HAS_TEST]->(run)
MATCH (run)-[link:HAS_CONFIRMATION|HAD_CONFIRMATION]->(said)
SET said.withdrawn = said.id IN $withdrawn
WITH run, link, said, [said.id, said.test] IN $in_force AS inForce
WHERE inForce <> (type(link) = 'HAS_CONFIRMATION')
DELETE link
FOREACH (_ IN CASE WHEN inForce THEN [1] ELSE [] END | CREATE (run)-[:HAS_CONFIRMATION]->(said))
FOREACH (_ IN CASE WHEN inForce THEN [] ELSE [1] END | CREATE (run)-[:HAD_CONFIRMATION]->(said))

// name: drop_unused
// One with a serial stays, for the revision that it is built to.
MATCH (airframe:Faultgraph {key: $airframe}) WHERE airframe.serial IS NULL
OPTIONAL MATCH (airframe)-[:HAS_CHANGE]->(change)
DETACH DELETE change, airframe

// name: of_aircraft
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->(airframe)
WHERE EXISTS { (airframe)-[:HAS_TEST]->() }
RETURN collect(airframe.key)

// name: airframes
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_AIRFRAME]->(a)-[:HAS_TEST]->(run)
WHERE ($aircraft IS NULL OR aircraft.name = $aircraft) AND run.name = a.runs[-1]
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
WITH a, run, diagnosis
ORDER BY run.date DESC, coalesce(run.time, localtime('00:00')) DESC, run.stored DESC, a.serial
RETURN a.aircraft AS aircraft, a.serial AS serial, run.name AS run, run.date AS date,
       a.verdict AS verdict, a.open_real AS open_real, a.open_pseudo AS open_pseudo,
       a.inconclusive AS inconclusive, a.untested AS untested, size(a.runs) AS runs,
       size(a.runs) - 1 AS retests, a.first_pass AS first_pass, diagnosis.model AS model

// name: airframe
MATCH (airframe:Faultgraph {key: $airframe}) WHERE airframe.verdict IS NOT NULL
RETURN properties(airframe)

// name: faults
MATCH (:Faultgraph {key: $airframe})-[:HAS_FAULT]->(fault)
WHERE $cleared OR fault.state <> 'cleared'
CALL (fault) {
  MATCH (other:Faultgraph {name: fault.name})
  USING INDEX SEEK other:Faultgraph(name)
  WHERE other:Fault AND fault.real AND other.real AND other.aircraft = fault.aircraft
  RETURN count(DISTINCT other.serial) AS serials
}
WITH fault, serials ORDER BY fault.order
RETURN collect(fault {
  .state, .why, .diagnosis, .cause, .real, .where, .action, .evidence, .check, .kind, .nodes, .run,
  .rank, .first_seen, .last_seen, .confirmed, .confirmed_by, .repair, .note, .token,
  fault: fault.id, serials: serials, recurring: serials > 1
})

// name: recurring
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_AIRFRAME]->()-[:HAS_FAULT]->(fault {real: true})
WHERE ($aircraft IS NULL OR aircraft.name = $aircraft) AND fault.serial IS NOT NULL
WITH fault ORDER BY fault.serial
WITH fault.aircraft AS aircraft, fault.name AS pins, collect(fault) AS faults,
     collect(DISTINCT fault.serial) AS serials
WHERE size(serials) > 1
RETURN aircraft, faults[-1].where AS where, faults[-1].cause AS cause, size(serials) AS serials,
       size([fault IN faults WHERE fault.state <> 'cleared']) AS open
ORDER BY serials DESC, aircraft, where

// name: sightings
MATCH (:Faultgraph {key: $run})<-[seen:SEEN_IN]-(fault)
RETURN collect(seen {.*, fault: fault.id})

// name: overruled
MATCH (run:Faultgraph {key: $run}) RETURN run.overruled

// name: owed
MATCH (:Faultgraph {key: $airframe})-[:HAS_FAULT*0..1]->(it)
WITH it ORDER BY it.order
UNWIND range(0, size(it.owed_nodes) - 1) AS n
RETURN collect([it.id, it.owed_nodes[n], nullIf(it.owed_others[n], ''), it.owed_tests[n]])

// name: find_fault
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->(airframe)
WHERE $serial IS NULL OR airframe.serial = $serial
MATCH (fault:Faultgraph {key: airframe.key + '/fault/' + $fault})
RETURN collect([airframe.serial, fault.run])
