// name: airframe
MATCH (aircraft)-[:HAS_AIRFRAME]->(airframe:Faultgraph {key: $airframe})
RETURN aircraft.name AS aircraft, airframe.serial AS serial,
       coalesce(aircraft.required, []) AS required,
       [(airframe)-[:HAS_FAULT]->(fault) | [fault.id, fault.anchors]] AS named,
       [(airframe)-[:HAS_CHANGE]->(change) |
         change {.id, .run, .what, .reason, .by, .recorded, .overrides}] AS changes

// name: tests
MATCH (:Faultgraph {key: $airframe})-[:HAS_TEST]->(run)
RETURN run {
         .id, .name, .revision, .time, .first_received, .received, .by, .failures_only, .says_failed,
         date: CASE WHEN run.dated THEN run.date END
       } AS test,
       run.key AS key, run.once_real AS once_real,
       EXISTS { (run)-[:CURRENT_DIAGNOSIS]->() } AS diagnosed,
       [(run)-[:RETEST_OF|FOLLOWS]->(earlier) | earlier.key] AS follows,
       [(run)-[:REPLACED]->(former) | properties(former)] AS replaced,
       [(run)-[:HAS_CONFIRMATION|HAD_CONFIRMATION]->(said) |
         said {.*, nodes: [(said)-[:COVERS]->(node) | node.name]}] AS confirmations,
       [(run)-[:HAS_WITHDRAWAL]->(it) | it {.id, .withdraws, .reason, .by, .recorded}] AS withdrawals,
       [(run)-[given:LABELLED WHERE given.label IN $real]->(node) | [node.name, given.label]] AS labels

// name: findings
MATCH (:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(f)
WITH f ORDER BY f.rank
RETURN collect(f {
  .rank, .kind, .diagnosis, .where, .action, .evidence, .check,
  explains: [(f)-[link:EXPLAINS]->(node) | [node.name, link.tests, link.others]],
  retest: [(f)-[:NEEDS_RETEST]->(node) | node.name]
})

// name: outline
// What passed as indexes alone, and the rest in full.
MATCH (:Faultgraph {key: $run})-[r:MEASURED]->(node)
RETURN r.kind AS kind, collect(CASE WHEN r.result = 'pass' THEN node.index END) AS passed,
       collect(CASE WHEN r.result <> 'pass' THEN [node.name, r.other, r.result] END) AS doubts

// name: passes
MATCH (:Faultgraph {key: $run})-[r:MEASURED]->(node)
WHERE node.name IN $nodes AND r.result = 'pass'
RETURN collect([node.name, r.other, r.kind])

// name: confirm
MATCH (:Faultgraph {key: $airframe})-[:HAS_TEST]->(run)-[:OF_REVISION]->(revision)
WHERE run.id = $said.test OR EXISTS { (run)-[:REPLACED]->({id: $said.test}) }
CREATE (run)-[:HAS_CONFIRMATION]->(said:Faultgraph:Confirmation)
SET said = $said, said.key = 'confirmation/' + $said.id + '/' + $said.test
WITH run, revision, said
CALL (revision, said) {
  UNWIND $nodes AS name
  MATCH (node:Faultgraph {key: revision.key + '/node/' + name})
  CREATE (said)-[:COVERS]->(node)
}
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->({rank: $rank})-[:AT]->(place)
CREATE (said)-[:AT]->(place)

// name: holders
// The runs on which an event hangs.
MATCH (:Faultgraph {key: $aircraft})-[:HAS_RUN]->(run)
WHERE run.id = $event OR EXISTS {
  (run)-[:REPLACED|HAS_CONFIRMATION|HAD_CONFIRMATION|HAS_WITHDRAWAL]->({id: $event})
}
RETURN run.key AS run, run.airframe AS airframe

// name: withdraw
MATCH (run:Faultgraph {key: $run})
CREATE (run)-[:HAS_WITHDRAWAL]->(withdrawal:Faultgraph:Withdrawal)
SET withdrawal = $withdrawal, withdrawal.key = 'withdrawal/' + $withdrawal.id + '/' + run.id

// name: change
MATCH (airframe:Faultgraph {key: $airframe})
CREATE (airframe)-[:HAS_CHANGE]->(change:Faultgraph:Change)
SET change = $change, change.key = 'change/' + $change.id

// name: keep_replaced
MATCH (run:Faultgraph {key: $run})
CREATE (run)-[:REPLACED]->(former:Faultgraph:ReplacedRun)
SET former = $former, former.key = 'replaced/' + $former.id
