// name: store
MATCH (aircraft:Faultgraph {key: $aircraft}), (run:Faultgraph {key: $run})
CREATE (aircraft)-[:HAS_RECEIPT]->(receipt:Faultgraph:Receipt)-[:OF_RUN]->(run)
SET receipt = $receipt, receipt.key = 'receipt/' + randomUUID(), receipt.name = $filed_under,
    receipt.taken = datetime.realtime()

// name: of_serial
// Those that came in under that serial, and those whose runs have it now.
CALL () {
  MATCH (receipt:Faultgraph {name: $filed_under})
  USING INDEX SEEK receipt:Faultgraph(name)
  WHERE receipt:Receipt
  RETURN receipt
  UNION
  MATCH (:Faultgraph {key: $filed_under})-[:HAS_TEST]->()<-[:OF_RUN]-(receipt:Receipt)
  RETURN receipt
}
WITH receipt
WHERE receipt.serial IS NOT NULL OR receipt.run = $run OR receipt.digest = $digest
OPTIONAL MATCH (receipt)-[:OF_RUN]->(run)<-[:HAS_TEST]-(airframe)
RETURN properties(receipt) AS receipt, run.key AS run,
       coalesce(run.digest <> receipt.digest, false) AS outdated,
       run IS NULL OR EXISTS {
         MATCH (airframe)-[:HAS_TEST]->(other)
         WHERE other <> run AND CASE WHEN run.dated THEN other.date = run.date
                                     ELSE other.received > run.received END
       } OR EXISTS {
         MATCH (airframe)-[:HAS_TEST]->()-[:HAS_CONFIRMATION]->(said)
         WHERE said.recorded > run.received
           AND (NOT run.dated OR coalesce(said.repaired_on, date(said.recorded)) = run.date)
       } AS worked_on_since
ORDER BY receipt.taken DESC

// name: twins
// Runs of other serials that came from a log with the same header, time and readings.
MATCH (:Faultgraph {key: $aircraft})-[:HAS_RECEIPT]->(receipt {digest: $digest, header: $header})
WHERE coalesce(receipt.when, '') = coalesce($when, '')
MATCH (receipt)-[:OF_RUN]->(run {digest: $digest}) WHERE run.serial <> $serial
RETURN [run.name, run.serial]

// name: known
// For each run of a log, the stored run whose last receipt of that name has its fingerprint.
UNWIND $rows AS row
MATCH (receipt:Faultgraph {name: row.filed_under})
USING INDEX SEEK receipt:Faultgraph(name)
WHERE receipt:Receipt AND receipt.run = row.run
WITH row, receipt ORDER BY receipt.taken
WITH row, last(collect(receipt)) AS receipt WHERE receipt.fingerprint = row.fingerprint
MATCH (receipt)-[:OF_RUN]->(run)
RETURN collect([row.place, run.key])

// name: came_whole
RETURN EXISTS {
  MATCH (receipt:Faultgraph {name: $filed_under})
  WHERE receipt:Receipt AND receipt.sha256 = $sha256 AND receipt.run = $run
} OR EXISTS {
  MATCH (:Faultgraph {key: $filed_under})-[:HAS_UNREAD_LOG]->({sha256: $sha256, run: $run})
}

// name: unread
MATCH (airframe)-[:HAS_UNREAD_LOG]->(log:UnreadLog:Faultgraph {stored: false})
WHERE airframe.aircraft = $aircraft
RETURN log.id AS id, airframe.key AS airframe, log {.*, serial: airframe.serial} AS receipt

// name: mark_stored
MATCH (:Faultgraph {key: $airframe})-[:HAS_UNREAD_LOG]->(log {id: $id})
SET log.stored = true

// name: delete
MATCH (:Faultgraph {key: $aircraft})-[:HAS_RECEIPT|HAS_WATCHED]->(it)
DETACH DELETE it
