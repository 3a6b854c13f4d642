// name: airframes
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_AIRFRAME]->(airframe)
WHERE EXISTS { (airframe)-[:HAS_TEST]->(run) WHERE run.readings IS NULL }
RETURN collect([aircraft.name, airframe.key])

// name: runs
// First runs before their retests.
MATCH (airframe:Faultgraph {key: $airframe})-[:HAS_TEST]->(run) WHERE run.readings IS NULL
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
RETURN properties(run) AS run, first.key AS first,
       [(run)-[:REPLACED]->(former) | properties(former)] AS replaced,
       [(run)-[:HAS_CONFIRMATION|HAD_CONFIRMATION]->(said) |
         said {.*, nodes: [(said)-[:COVERS]->(node) | node.name]}] AS confirmations,
       [(airframe)-[:HAS_CHANGE]->(change) | properties(change)] AS changes
ORDER BY first IS NOT NULL

// name: set
UNWIND $rows AS row
MATCH (node:Faultgraph {key: row.key})
SET node += row

// name: link_changes
MATCH (run:Faultgraph {key: $run})
UNWIND $changes AS changeKey
MATCH (change:Faultgraph {key: changeKey})
CREATE (change)-[:OF_RUN]->(run)

// name: withdraw_corrected_repairs
// Withdrawing a repair's correction withdrew the repair, and that stays so.
MATCH (:Faultgraph {key: $airframe})-[:HAS_TEST]->(run)-[:HAS_WITHDRAWAL]->(withdrawal)
MATCH (run)-[:HAS_CONFIRMATION|HAD_CONFIRMATION]->(said {id: withdrawal.withdraws, withdrawn: true})
WHERE said.mends IS NOT NULL
WITH run, said.mends AS repair, head(collect(withdrawal)) AS withdrawal
CREATE (run)-[:HAS_WITHDRAWAL]->(also:Faultgraph:Withdrawal)
SET also = withdrawal {.by, .reason, .recorded}, also.withdraws = repair,
    also.id = 'W' + left(randomUUID(), 8)
SET also.key = 'withdrawal/' + also.id + '/' + run.id

// name: findings_of_format_1
// It stored no other ends, and put insulation under a set-up finding without having checked it.
MATCH (run:Faultgraph {key: $run})-[:HAS_DIAGNOSIS]->()-[:FOUND]->(finding)
FOREACH (_ IN CASE WHEN finding.kind = 'tester channel' THEN [1] ELSE [] END |
  SET finding.counts_as = 'Fault4')
WITH run, finding
MATCH (finding)-[link:EXPLAINS]->(node) WHERE link.others IS NULL
SET link.others = COLLECT {
      MATCH (run)-[r:MEASURED {result: 'fail'}]->(node) WHERE r.other IS NOT NULL
      RETURN DISTINCT r.other
    },
    link.tests = [kind IN link.tests
                  WHERE kind = 'continuity' OR finding.real OR finding.counts_as IS NOT NULL]

// name: failed
MATCH (:Faultgraph {key: $run})-[reading:MEASURED {result: 'fail'}]->(node)
WHERE reading.other IS NULL OR node.name < reading.other
RETURN collect(DISTINCT [node.name, coalesce(reading.other, ''), reading.kind])

// name: receipt
MATCH (aircraft)-[:HAS_RUN]->(run:Faultgraph {key: $run})
CREATE (aircraft)-[:HAS_RECEIPT]->(receipt:Faultgraph:Receipt)-[:OF_RUN]->(run)
SET receipt = $receipt, receipt.key = 'receipt/' + randomUUID(), receipt.taken = datetime.realtime()
