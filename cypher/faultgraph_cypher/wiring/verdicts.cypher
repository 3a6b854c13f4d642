// name: airframes
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_AIRFRAME]->(a)
WHERE ($aircraft IS NULL OR aircraft.name = $aircraft) AND a.verdict IS NOT NULL
OPTIONAL MATCH (a)-[:HAS_TEST]->(run) WHERE run.name = a.runs[-1]
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
WITH a, run, diagnosis
ORDER BY coalesce(run.tested_from, run.received) DESC, run.stored DESC, a.serial
RETURN a.aircraft AS aircraft, a.serial AS serial, run.name AS run, run.date AS date,
       a.verdict AS verdict, a.open_real AS open_real, a.open_pseudo AS open_pseudo,
       a.inconclusive AS inconclusive, a.untested AS untested, size(a.runs) AS runs,
       size(a.runs[1..]) AS retests, a.first_pass AS first_pass, diagnosis.model AS model,
       a.revision AS revision, a.rests_on AS rests_on, a.progress AS progress,
       a.released_by AS released_by

// name: airframe
MATCH (aircraft)-[:HAS_AIRFRAME]->(airframe:Faultgraph {key: $airframe})
WHERE airframe.verdict IS NOT NULL
RETURN airframe {
  .*,
  revisions: COUNT { (aircraft)-[:HAS_REVISION]->() },
  alike: COLLECT {
    MATCH (other:Faultgraph {name: airframe.name})
    USING INDEX SEEK other:Faultgraph(name)
    WHERE other:Airframe AND other <> airframe
    RETURN other.serial ORDER BY other.serial
  }
}

// name: faults
MATCH (:Faultgraph {key: $airframe})-[:HAS_FAULT]->(fault)
WHERE $cleared OR NOT fault.state IN ['cleared', 'deferred']
OPTIONAL MATCH (fault)-[:IN_PATTERN]->(pattern)
WITH fault, pattern, COLLECT {
  MATCH (same:Faultgraph {name: fault.name})
  USING INDEX SEEK same:Faultgraph(name)
  WHERE same:Fault AND same.aircraft = fault.aircraft
    AND NOT same.key STARTS WITH $airframe + '/'
  RETURN [
    coalesce(same.serial, same.run), same.symptom,
    CASE WHEN same.cleared_by IS NOT NULL AND same.conceded IS NULL THEN same.repair END
  ]
  ORDER BY same.opened DESC, same.key
} AS others
ORDER BY fault.order
RETURN collect(fault {
  .state, .why, .diagnosis, .cause, .real, .where, .action, .evidence, .check, .kind, .nodes, .run,
  .rank, .first_seen, .last_seen, .confirmed, .confirmed_by, .repair, .note, .token,
  .needs, .cleared_by, .conceded, .number, fault: fault.id, recurring: pattern IS NOT NULL,
  serials: coalesce(pattern.airframes, 1), pattern: pattern.kind + ': ' + pattern.where,
  set_up_suspected: fault.real AND coalesce(pattern.set_up, false),
  .symptom, .places, others: others,
  tied: any(at IN [(fault)-[link:AT]->(place) WHERE place.name = fault.places[0] | link] WHERE at.tied)
})

// name: failures
MATCH (:Faultgraph {key: $run})<-[seen:SEEN_IN]-(fault)
RETURN collect(seen {.*, fault: fault.id})

// name: overruled
MATCH (run:Faultgraph {key: $run}) RETURN run.overruled

// name: owed
MATCH (:Faultgraph {key: $airframe})-[:HAS_FAULT*0..1]->(it)
// Indexing a property would read its whole list again for each row.
WITH it, it.id AS id, it.owed_nodes AS nodes, it.owed_others AS others, it.owed_tests AS tests
ORDER BY it.order
UNWIND range(0, size(nodes) - 1) AS n
RETURN collect([id, nodes[n], nullIf(others[n], ''), tests[n]])

// name: find_fault
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->(airframe)
WHERE $serial IS NULL OR airframe.serial = $serial
CALL (airframe) {
  MATCH (fault:Faultgraph {key: airframe.key + '/fault/' + $fault}) RETURN fault
  UNION
  MATCH (airframe)-[:HAS_FAULT]->(fault {number: $number}) RETURN fault
}
RETURN collect([airframe.serial, fault.run])

// name: numbered
MATCH (:Faultgraph {key: $airframe})-[:HAS_FAULT]->(fault {number: $number}) RETURN fault.id

// name: digests
UNWIND $airframes AS airframeKey
MATCH (airframe:Faultgraph {key: airframeKey}) WHERE airframe.verdict IS NOT NULL
RETURN collect([airframe.key, airframe.verdict, airframe.digest])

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
// For as long as one release stands, what it says stays as it was signed.
WITH airframe, CASE WHEN airframe.release = $row.release
                    THEN airframe {.*, runs: $row.runs, outdated: null} ELSE {} END AS signed
SET airframe = airframe {.key, .aircraft, .serial, .faults_numbered}
SET airframe += $row
SET airframe += signed
WITH airframe
CALL (airframe) {
  MATCH (airframe)<-[:HAS_AIRFRAME]-()-[:HAS_REVISION]->(revision {number: $row.revision})
  WHERE airframe.serial IS NOT NULL AND $row.runs <> []
  MERGE (airframe)-[:BUILT_TO]->(revision)
  WITH airframe, revision
  MATCH (airframe)-[before:BUILT_TO]->(other) WHERE other <> revision
  DELETE before
}
CALL (airframe) {
  UNWIND $entries AS row
  MATCH (airframe)-[:HAS_DISPOSITION|HAS_WORK]->(entry {id: row.id})
  SET entry.withdrawn = row.withdrawn
  WITH airframe, entry, row WHERE NOT EXISTS { (entry)-[:AT]->() }
  MATCH (airframe)<-[:HAS_AIRFRAME]-()-[:HAS_REVISION]->(revision {number: row.revision})
  UNWIND row.places AS at
  MATCH (place:Faultgraph {key: revision.key + '/' + at[0]})
  CREATE (entry)-[:AT {tied: at[1]}]->(place)
}
MATCH (airframe)-[:HAS_FAULT]->(fault)
CALL (fault) {
  MATCH (fault)-[before:SEEN_IN|AT]->()
  DELETE before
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
  CALL (airframe, fault, row) {
    MATCH (airframe)<-[:HAS_AIRFRAME]-()-[:HAS_REVISION]->(revision {number: row.revision})
    UNWIND row.places AS at
    MATCH (place:Faultgraph {key: revision.key + '/' + at[0]})
    CREATE (fault)-[:AT {tied: at[1]}]->(place)
  }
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
OPTIONAL MATCH (airframe)-[:HAS_CHANGE|HAS_DISPOSITION|HAS_WITHDRAWAL|HAS_WORK]->(entry)
DETACH DELETE entry, airframe

// name: unreleased
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->(airframe)
WHERE airframe.verdict IS NOT NULL AND airframe.release IS NULL
RETURN collect([airframe.key, airframe.verdict])

// name: mark_outdated
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->(airframe)
WHERE airframe.verdict IS NOT NULL AND airframe.release IS NULL
SET airframe.outdated = true, airframe.owes_only_deferred_work = false
WITH airframe WHERE airframe.verdict = 'clear'
SET airframe.verdict = 'incomplete', airframe.summary = 'It is waiting to be assessed again.'
