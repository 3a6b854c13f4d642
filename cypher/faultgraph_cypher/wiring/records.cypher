// name: outdated
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_AIRFRAME]->(airframe {outdated: true})
RETURN collect([aircraft.name, airframe.key])

// name: with_new_diagnoses
UNWIND $runs AS runKey
MATCH (run:Faultgraph {key: runKey})
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
WITH run, diagnosis
WHERE coalesce(run.assessed, '') <> coalesce(diagnosis.model + toString(diagnosis.created), '')
RETURN collect(DISTINCT run.airframe)

// name: store_airframe
MATCH (airframe:Faultgraph {key: $airframe})
SET airframe = airframe {.key, .aircraft, .serial, .faults_numbered}
SET airframe += $row
WITH airframe
CALL (airframe) {
  MATCH (airframe)<-[:HAS_AIRFRAME]-()-[:HAS_REVISION]->(revision {number: $row.revision})
  WHERE airframe.serial IS NOT NULL AND $row.runs <> []
  MERGE (airframe)-[:BUILT_TO]->(revision)
  WITH airframe, revision
  MATCH (airframe)-[before:BUILT_TO]->(other) WHERE other <> revision
  DELETE before
}
MATCH (airframe)-[:HAS_FAULT]->(fault)
CALL (fault) {
  MATCH (fault)-[seen:SEEN_IN]->()
  DELETE seen
}
WITH fault WHERE NOT fault.id IN $faults
DETACH DELETE fault

// name: store_faults
MATCH (airframe:Faultgraph {key: $airframe})
CALL (airframe) {
  UNWIND $rows AS row
  MERGE (fault:Faultgraph {key: $airframe + '/fault/' + row.fault.id})
  SET fault:Fault, fault += row.fault,
      fault.aircraft = airframe.aircraft, fault.serial = airframe.serial
  FOREACH (_ IN CASE WHEN row.new THEN [1] ELSE [] END | CREATE (airframe)-[:HAS_FAULT]->(fault))
  WITH airframe, fault, row
  UNWIND row.failures AS failure
  MATCH (airframe)-[:HAS_TEST]->(run {id: failure.test})
  CREATE (fault)-[seen:SEEN_IN]->(run)
  SET seen = failure.row
}
// A number is never given twice. That of failures with no diagnosis yet isn't given for good.
MATCH (airframe)-[:HAS_FAULT]->(fault)
WITH airframe, fault, coalesce(airframe.faults_numbered, 0) AS given
WHERE fault.number IS NULL OR fault.number > given
WITH airframe, given, fault ORDER BY fault.diagnosis = $undiagnosed, fault.order
WITH airframe, given, collect(fault) AS faults
SET airframe.faults_numbered = given + size([it IN faults WHERE it.diagnosis <> $undiagnosed])
WITH given, faults
UNWIND range(0, size(faults) - 1) AS n
WITH faults[n] AS fault, given + n + 1 AS number
SET fault.number = number

// name: store_runs
UNWIND $rows AS row
MATCH (:Faultgraph {key: $airframe})-[:HAS_TEST]->(run {id: row.id})
CALL (run, row) {
  MATCH (run)-[:HAS_DIAGNOSIS]->(diagnosis) WHERE coalesce(run.deferred, '[]') <> row.deferred
  SET diagnosis.outdated = true
}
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
OPTIONAL MATCH (airframe)-[:HAS_CHANGE|HAS_DISPOSITION|HAS_WITHDRAWAL]->(entry)
DETACH DELETE entry, airframe

// name: of_aircraft
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->(airframe)
WHERE EXISTS { (airframe)-[:HAS_TEST|HAS_UNREAD_LOG]->() }
RETURN collect(airframe.key)
