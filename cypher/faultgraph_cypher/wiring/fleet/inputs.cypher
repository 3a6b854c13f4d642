// name: runs
MATCH (:Faultgraph {key: $aircraft})-[:HAS_AIRFRAME]->(airframe)
WHERE $airframes IS NULL OR airframe.key IN $airframes
MATCH (airframe)-[:HAS_TEST]->(run)
WHERE NOT run.withdrawn AND EXISTS { (run)-[:CURRENT_DIAGNOSIS]->() }
RETURN run.key AS key, airframe.key AS airframe, coalesce(airframe.serial, airframe.runs[0]) AS name,
       airframe.serial AS serial, run.name AS run, run.tester AS tester, run.revision AS revision,
       toString(run.date) AS date,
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
         WHEN part:Equipment THEN 'equipment' END,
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
