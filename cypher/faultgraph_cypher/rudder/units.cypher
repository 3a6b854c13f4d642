// name: summaries
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})
OPTIONAL MATCH (diagnosis:Faultgraph {key: key + '/' + $model + '/diagnosis'})
WITH key, coalesce(diagnosis, CASE WHEN run.summed_up_by = $model THEN run END) AS it
WHERE it.score IS NOT NULL
RETURN key, it.score AS score, it.offsets AS offsets, it.offset_errors AS offset_errors

// name: keep_summaries
UNWIND $rows AS row
MATCH (run:Faultgraph {key: row.key})
SET run += row, run.summed_up_by = $model

// name: forget
MATCH (:Faultgraph {key: $rig})-[:HAS_UNIT]->(unit)
WHERE $units IS NULL OR coalesce(unit.name, '') IN $units
DETACH DELETE unit

// name: create
MATCH (rig:Faultgraph {key: $rig})
UNWIND $rows AS row
MATCH (run:Faultgraph {key: row.run})
CREATE (rig)-[:HAS_UNIT]->(unit:Faultgraph:RigUnit)-[:LATEST_RUN]->(run)
SET unit = row, unit.run = null

// name: all_clears
UNWIND $rows AS row
MATCH (run:Faultgraph {key: row.key})
SET run.healthy = size(row.why_not) = 0, run.why_not = row.why_not,
    run.failed = row.failed, run.failed_by = row.failed_by

// name: outdate
MATCH (:Faultgraph {key: $rig})-[:HAS_RUN]->(run {healthy: true})
WHERE any(change IN $changes WHERE change[0] = coalesce(run.unit, '')
          AND NOT coalesce(run.date < change[1], false))
SET run.healthy = false, run.why_not = $why_not
