// name: exists
RETURN EXISTS { MATCH (:Faultgraph {key: $key}) }

// name: standing
// A run's `readings` property is new each time that it is stored.
OPTIONAL MATCH (run:Faultgraph {key: $run}) WHERE run.readings = $readings
OPTIONAL MATCH (model:Faultgraph {key: $model})
OPTIONAL MATCH (diagnosis:Faultgraph {key: $diagnosis})
RETURN CASE
  WHEN diagnosis IS NOT NULL AND diagnosis.outdated IS NULL THEN 'done'
  WHEN run IS NULL OR model IS NULL THEN 'changed'
  WHEN diagnosis IS NULL THEN 'none'
  ELSE 'outdated' END

// name: pending
// A diagnosis is outdated once what the model is given of its run has changed.
UNWIND $keys AS pair
WITH pair WHERE NOT EXISTS { MATCH (it:Faultgraph {key: pair[1]}) WHERE it.outdated IS NULL }
RETURN collect(pair[0])

// name: create
MATCH (run:Faultgraph {key: $run})
MATCH (model:Faultgraph {key: $model})
CREATE (run)-[:HAS_DIAGNOSIS]->(diagnosis:Faultgraph:Diagnosis {
  key: $diagnosis, model: model.name, created: datetime(), uncompared: true
})-[:MADE_BY]->(model)
SET diagnosis += $counts
WITH diagnosis
UNWIND $inconclusive AS name
MATCH (node:Faultgraph {key: $revision + '/node/' + name})
CREATE (diagnosis)-[:NEEDS_RETEST]->(node)

// name: diagnose_nodes
MATCH (diagnosis:Faultgraph {key: $diagnosis})
UNWIND $rows AS row
UNWIND row.nodes AS name
MATCH (node:Faultgraph {key: $revision + '/node/' + name})
CREATE (diagnosis)-[:DIAGNOSED {
  label: row.label, confidence: row.confidence,
  p_fault1: row.p_fault1, p_fault2: row.p_fault2, p_fault3: row.p_fault3, p_fault4: row.p_fault4
}]->(node)

// name: create_findings
MATCH (diagnosis:Faultgraph {key: $diagnosis})
UNWIND $rows AS row
CREATE (diagnosis)-[:FOUND]->(finding:Faultgraph:Finding {
  key: $diagnosis + '/' + toString(row.rank), rank: row.rank
})
SET finding += row.properties
WITH finding, row
CALL (finding, row) {
  UNWIND row.explains AS at
  MATCH (node:Faultgraph {key: $revision + '/node/' + at.node})
  CREATE (finding)-[:EXPLAINS {tests: at.tests, others: at.others}]->(node)
}
CALL (finding, row) {
  UNWIND row.contradicted_by AS reading
  MATCH (node:Faultgraph {key: $revision + '/node/' + reading[0]})
  CREATE (finding)-[:CONTRADICTED_BY {other: nullIf(reading[1], ''), kind: reading[2]}]->(node)
}
CALL (finding, row) {
  UNWIND row.retest AS name
  MATCH (node:Faultgraph {key: $revision + '/node/' + name})
  CREATE (finding)-[:NEEDS_RETEST]->(node)
}
CALL (finding, row) {
  UNWIND row.places AS place
  MATCH (part:Faultgraph {key: $revision + '/' + place})
  CREATE (finding)-[:AT]->(part)
}

// name: associate
UNWIND $rows AS row
MATCH (node:Faultgraph {key: $revision + '/node/' + row.node})
MATCH (partner:Faultgraph {key: $revision + '/node/' + row.partner})
CREATE (node)-[:ASSOCIATED_WITH {
  diagnosis: $diagnosis, score: row.score, meta_path: row.meta_path, weight: row.weight,
  finding: row.finding
}]->(partner)

// name: newest_with_findings
MATCH (:Aircraft:Faultgraph)-[:HAS_RUN]->(run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
WHERE EXISTS { (diagnosis)-[:FOUND]->() }
WITH run, diagnosis ORDER BY diagnosis.created DESC LIMIT $most
MATCH (diagnosis)-[:FOUND]->(finding)
WITH run, finding ORDER BY run.key, finding.rank
RETURN run.key AS run, collect([
  finding.where, finding.diagnosis, finding.cause, [(finding)-[:EXPLAINS]->(node) | node.name]
]) AS findings

// name: point_to_current
UNWIND $runs AS runKey
MATCH (run:Faultgraph {key: runKey})-[:HAS_DIAGNOSIS]->(diagnosis)-[:MADE_BY]->(model)
WITH run, diagnosis ORDER BY model.current, diagnosis.created
WITH run, last(collect(diagnosis)) AS shown
MERGE (run)-[:CURRENT_DIAGNOSIS]->(shown)
WITH run, shown
MATCH (run)-[before:CURRENT_DIAGNOSIS]->(other) WHERE other <> shown
DELETE before
RETURN collect(DISTINCT run.key)

// name: delete
MATCH (:Faultgraph {key: $run})-[:HAS_DIAGNOSIS]->(diagnosis)-[:MADE_BY]->(model)
WHERE $model IS NULL OR model.key = $model
WITH collect(diagnosis) AS diagnoses
UNWIND diagnoses AS diagnosis
CALL (diagnosis) {
  MATCH (diagnosis)-[:FOUND]->()-[:EXPLAINS]->()-[association:ASSOCIATED_WITH]->()
  WHERE association.diagnosis = diagnosis.key
  WITH DISTINCT association
  DELETE association
}
CALL (diagnosis) {
  MATCH (diagnosis)-[:FOUND]->(finding)
  DETACH DELETE finding
}
DETACH DELETE diagnosis

// name: nodes
MATCH (revision)<-[:OF_REVISION]-(:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->(diagnosis)
CALL (diagnosis, revision) {
  UNWIND $nodes AS name
  MATCH (node:Faultgraph {key: revision.key + '/node/' + name})
  WITH DISTINCT node
  MATCH (node)<-[d:DIAGNOSED]-(diagnosis) RETURN node, d
  UNION ALL
  WITH diagnosis WHERE $nodes IS NULL
  MATCH (diagnosis)-[d:DIAGNOSED]->(node) RETURN node, d
}
WITH node, d ORDER BY node.index
RETURN collect([
  node.name, node.plug, node.pin, node.equipment, d.label, d.confidence,
  d.p_fault1, d.p_fault2, d.p_fault3, d.p_fault4
])

// name: findings
MATCH (run:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(f)
RETURN run.name AS run, f.rank AS rank, f.diagnosis AS diagnosis, f.where AS where,
       f.action AS action, f.nodes AS nodes, f.confidence AS confidence, f.cause AS cause,
       f.real AS real, f.kind AS kind, f.evidence AS evidence, f.review AS review,
       f.runner_up AS runner_up, run.serial AS serial, f.check AS check,
       f.belongs_at AS belongs_at, f.found_at AS found_at
ORDER BY rank

// name: members
MATCH (:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)-[:EXPLAINS]->(node)
RETURN collect([node.name, finding.rank, finding.diagnosis])

// name: finding_readings
// Each from-to reading once.
MATCH (run:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)
WHERE $rank IS NULL OR finding.rank = $rank
MATCH (finding)-[link:EXPLAINS|CONTRADICTED_BY]->(node)<-[r:MEASURED]-(run)
WHERE CASE type(link)
  WHEN 'EXPLAINS' THEN r.result = 'fail' AND r.kind IN link.tests
    AND coalesce(r.end, 'from') = 'from'
    AND (r.other IS NULL OR r.other IN link.others)
  ELSE r.kind = link.kind AND coalesce(r.other, '') = coalesce(link.other, '') END
RETURN collect([
  finding.rank, type(link) = 'EXPLAINS', node.name, r.other, r.kind, r.ohms, r.qualifier, r.result
])

// name: moves
MATCH (:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)
WITH finding ORDER BY finding.rank
UNWIND range(0, size(coalesce(finding.belongs_at, [])) - 1) AS move
RETURN collect([finding.rank, finding.belongs_at[move], finding.found_at[move]])

// name: store_meta_paths
MATCH (model:Faultgraph {key: $model}) WHERE NOT EXISTS { (model)-[:LEARNED]->() }
UNWIND $rows AS row
CREATE (model)-[:LEARNED]->(:Faultgraph:MetaPath {
  key: $model + '/' + toString(row.channel) + '/' + row.meta_path,
  path: row.meta_path, channel: row.channel, weight: row.weight
})

// name: meta_paths
MATCH (:Faultgraph {key: $model})-[:LEARNED]->(path)
RETURN path.channel AS channel, path.path AS meta_path, path.weight AS weight
ORDER BY channel, weight DESC

// name: delete_meta_paths
MATCH (:Faultgraph {key: $model})-[:LEARNED]->(path) DETACH DELETE path

// name: no_longer_passed
MATCH (:Faultgraph {key: $run})-[:HAS_DIAGNOSIS]->(diagnosis)
SET diagnosis.outdated = true
WITH diagnosis
MATCH (diagnosis)-[it:DIAGNOSED {label: 'Success'}]->(node) WHERE node.name IN $nodes
SET it.label = 'Inconclusive', it.confidence = null, diagnosis.success = diagnosis.success - 1,
    diagnosis.inconclusive = coalesce(diagnosis.inconclusive, 0) + 1
