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
WHERE $cleared OR fault.state <> 'cleared'
OPTIONAL MATCH (fault)-[:IN_PATTERN]->(pattern)
WITH fault, pattern ORDER BY fault.order
RETURN collect(fault {
  .state, .why, .diagnosis, .cause, .real, .where, .action, .evidence, .check, .kind, .nodes, .run,
  .rank, .first_seen, .last_seen, .confirmed, .confirmed_by, .repair, .note, .token,
  .needs, .number, fault: fault.id, recurring: pattern IS NOT NULL,
  serials: coalesce(pattern.airframes, 1), pattern: pattern.kind + ': ' + pattern.where,
  set_up_suspected: fault.real AND coalesce(pattern.set_up, false)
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
