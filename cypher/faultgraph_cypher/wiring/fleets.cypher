// name: growth
MATCH (aircraft:Faultgraph {key: $aircraft})
OPTIONAL MATCH (aircraft)-[:HAS_FLEET]->(fleet)
RETURN [COUNT { (aircraft)-[:HAS_AIRFRAME]->(it) WHERE it.runs <> [] }, coalesce(fleet.among, 0),
        COLLECT {
          MATCH (aircraft)-[:HAS_RUN]->(run)-[:CURRENT_DIAGNOSIS]->({uncompared: true})
          RETURN DISTINCT run.airframe
        }]

// name: mark_compared
UNWIND $airframes AS key
MATCH (:Faultgraph {key: key})-[:HAS_TEST]->()-[:HAS_DIAGNOSIS]->(diagnosis)
REMOVE diagnosis.uncompared

// name: stamp
MATCH (:Faultgraph {key: $aircraft})-[:HAS_FLEET]->(fleet) RETURN fleet.stamp

// name: known
MATCH (aircraft:Faultgraph {key: $aircraft})-[:HAS_FLEET]->(fleet)
RETURN fleet.usual AS usual, fleet.testers AS testers,
       [(aircraft)-[:HAS_PATTERN]->(p) WHERE p.until IS NULL
        | p {.key, .rank, .kinds, .of, .members, .least, .text, .at_least, .at_most}] AS patterns

// name: store_fleet
MATCH (aircraft:Faultgraph {key: $aircraft})
CALL (aircraft) {
  MATCH (aircraft)-[:HAS_PATTERN|HAS_ASSOCIATION]->(earlier)
  DETACH DELETE earlier
}
MERGE (fleet:Faultgraph {key: $aircraft + '/fleet'})
SET fleet:Fleet, fleet += $fleet, fleet.analysed = datetime(),
    fleet.among = COUNT { (aircraft)-[:HAS_AIRFRAME]->(it) WHERE it.runs <> [] }
MERGE (aircraft)-[:HAS_FLEET]->(fleet)
WITH aircraft
UNWIND $associations AS row
CREATE (aircraft)-[:HAS_ASSOCIATION]->(association:Faultgraph:Association {
  key: $aircraft + '/association/' + row.meta_path + '/' + row.cause
})
SET association += row

// name: store_patterns
MATCH (aircraft:Faultgraph {key: $aircraft})
UNWIND $rows AS row
CREATE (aircraft)-[:HAS_PATTERN]->(pattern:Faultgraph:Pattern)
SET pattern = row.properties, pattern.aircraft = aircraft.name
WITH pattern, row
UNWIND row.parts AS part
MATCH (at:Faultgraph {key: $revision + '/' + part})
CREATE (pattern)-[:AT]->(at)

// name: join_pattern
MATCH (pattern:Faultgraph {key: $pattern})
UNWIND $faults AS key
MATCH (fault:Faultgraph {key: key}) WHERE NOT EXISTS { (fault)-[:IN_PATTERN]->() }
CREATE (fault)-[:IN_PATTERN]->(pattern)
WITH DISTINCT pattern
SET pattern.airframes = COUNT {
  MATCH (pattern)<-[:IN_PATTERN]-()<-[:HAS_FAULT]-(airframe) RETURN DISTINCT airframe
}

// name: store_marginal
CALL () {
  UNWIND $airframes AS key
  MATCH (:Faultgraph {key: key})-[:HAS_TEST]->()-[earlier:MARGINAL]->()
  DELETE earlier
}
UNWIND $rows AS row
MATCH (run:Faultgraph {key: row.key})-[:OF_REVISION]->(revision)
MATCH (node:Faultgraph {key: revision.key + '/node/' + row.from})
CREATE (run)-[:MARGINAL {
  other: row.to, kind: row.test, ohms: row.ohms, expected: row.expected, sigmas: row.sigmas
}]->(node)

// name: marginal
MATCH (airframe:Faultgraph {key: $airframe})-[:HAS_TEST]->(run)-[m:MARGINAL]->(node)
WHERE NOT run.withdrawn
RETURN coalesce(airframe.serial, airframe.runs[0]) AS serial, node.name AS from, m.other AS to,
       m.ohms AS ohms, m.expected AS expected, m.sigmas AS sigmas, m.kind AS test, run.name AS run
ORDER BY sigmas DESC, from

// name: recurring
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_PATTERN]->(pattern)
WHERE $aircraft IS NULL OR aircraft.name = $aircraft
MATCH (pattern)<-[:IN_PATTERN]-(fault {real: true})<-[:HAS_FAULT]-(airframe)
RETURN aircraft.name AS aircraft, pattern.where AS where, pattern.cause AS cause,
       count(DISTINCT airframe) AS serials, count(CASE WHEN fault.state <> 'cleared' THEN 1 END) AS open
ORDER BY serials DESC, aircraft, where

// name: runs
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->(airframe)
WHERE $airframes IS NULL OR airframe.key IN $airframes
MATCH (airframe)-[:HAS_TEST]->(run)
WHERE NOT run.withdrawn AND EXISTS { (run)-[:CURRENT_DIAGNOSIS]->() }
RETURN run.key AS key, airframe.key AS airframe, coalesce(airframe.serial, airframe.runs[0]) AS name,
       airframe.serial AS serial, run.name AS run, run.tester AS tester, run.revision AS revision,
       toString(run.date) AS date,
       COLLECT {
         MATCH (run)-[:STATES]->(fact) WHERE fact.kind IN $facts
         WITH fact ORDER BY fact.name
         RETURN [fact.name, fact.text, fact.number, fact.unit]
       } AS facts,
       [at IN range(0, size(airframe.runs) - 1) WHERE airframe.runs[at] = run.name][0] AS order,
       $aircraft + '/sample/' + run.id + '/' + run.digest + '/' + run.revision AS sample

// name: faults
// Each fault once, with the places of the last finding that showed it.
UNWIND $airframes AS key
MATCH (airframe:Faultgraph {key: key})-[:HAS_FAULT]->(fault)-[seen:SEEN_IN]->(run {name: fault.run})
OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
OPTIONAL MATCH (finding:Faultgraph {key: diagnosis.key + '/' + toString(seen.rank)})
WITH DISTINCT airframe, fault, finding
RETURN collect([
  fault.key, airframe.key, fault.diagnosis, finding.diagnosis, finding.kind,
  fault.confirmed IS NOT NULL,
  [(finding)-[:AT]->(part) | [
    CASE WHEN part:TestNode THEN 'pin' WHEN part:Plug THEN 'plug'
         WHEN part:Equipment THEN 'equipment' WHEN part:Bundle THEN 'bundle' END,
    part.name
  ]],
  fault.pins
])

// name: samples
UNWIND $keys AS key
MATCH (sample:Faultgraph {key: key})
RETURN key, sample.content AS content

// name: store_sample
MATCH (aircraft:Faultgraph {key: $aircraft})
MERGE (sample:Faultgraph {key: $key})
SET sample:Sample, sample.content = $content
MERGE (aircraft)-[:HAS_SAMPLE]->(sample)

// name: drop_other_samples
MATCH (:Faultgraph {key: $aircraft})-[:HAS_SAMPLE]->(sample) WHERE NOT sample.key IN $keys
DETACH DELETE sample
