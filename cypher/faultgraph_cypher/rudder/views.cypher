// name: runs
// A run shows the current model's diagnosis or, until there is one, its latest.
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})
WITH run, head(COLLECT {
  MATCH (run)-[:HAS_DIAGNOSIS]->(diagnosis)-[:MADE_BY]->(model)
  RETURN diagnosis ORDER BY model.name = $model DESC, diagnosis.created DESC
}) AS it
WHERE run.labels IS NOT NULL
RETURN run.name AS run, it.verdict AS verdict, it.score AS score, it.share AS share,
       it.onset AS onset, it.label_verdicts AS label_verdicts, run.failed IS NOT NULL AS failed,
       run.outside_limits AS outside_limits, run.outside_limits_from AS outside_from,
       it.course AS course, it.also AS also, it.also_onsets AS also_onsets, it.causes AS causes,
       it.unfamiliar AS unfamiliar, it.without_edge AS without_edge,
       it.with_gaps AS with_gaps, it.drivers AS drivers, it.model AS model,
       run.moments AS moments, run.labels AS labels, run.unit AS unit, run.date AS date,
       run.file AS file, run.added AS added, coalesce(run.why_not, [null]) AS why_not

// name: cleared_by
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})-[:HAS_DIAGNOSIS]->(diagnosis {verdict: $healthy})
WHERE diagnosis.model IN $models
RETURN collect(DISTINCT run.name)

// name: moments
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})
RETURN COLLECT {
  MATCH (:Faultgraph {key: key + '/' + $model + '/diagnosis'})-[said:DIAGNOSES]->(moment)
  RETURN [
    run.name, moment.moment, moment.time, said.state, said.diagnosis,
    CASE WHEN size(said.probabilities) > 1 THEN said.confidence END,
    said.unfamiliar, said.novelty, said.gaps, said.drivers, said.probabilities, moment.rows
  ] ORDER BY moment.moment
}

// name: column
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})
RETURN COLLECT {
  MATCH (run)-[:HAS_MOMENT]->(moment) RETURN [moment[$name]] ORDER BY moment.moment
}

// name: windows
MATCH (:Faultgraph {key: $run})-[:HAS_WINDOW]->(it {model: $model})
RETURN it.number AS window, it.first AS first, it.last AS last, it.verdict AS verdict,
       it.share AS share, it.onset AS onset, it.drivers AS drivers
ORDER BY window

// name: drivers
MATCH (it:Faultgraph {key: $key})
UNWIND range(0, size(it.drivers) - 1) AS n
RETURN it.drivers[n] AS parameter, it.driver_subsystems[n] AS subsystem,
       it.driver_shares[n] AS share, it.driver_values[n] AS value,
       it.healthy_lows[n] AS healthy_low, it.healthy_highs[n] AS healthy_high

// name: window_edges
MATCH (:Faultgraph {key: $key})-[:CONTAINS]->()-[:HAS_SUBSYSTEM]->(later)
MATCH (later)-[edge:CORRELATES|ATTENDS_TO {model: $model}]->(earlier)
RETURN type(edge) AS kind, later.subsystem AS subsystem, later.moment AS moment,
       earlier.subsystem AS to_subsystem, earlier.moment AS to_moment,
       edge.similarity AS similarity, edge.pearson_change AS pearson_change,
       edge.meta_path AS meta_path, edge.score AS score
ORDER BY moment, subsystem, to_moment, to_subsystem

// name: broken
MATCH (:Faultgraph {key: $diagnosis})-[broke:BROKE]->(parameter)
RETURN parameter.name AS parameter, parameter.subsystem AS subsystem,
       COLLECT {
         MATCH (parameter)-[follows:FOLLOWS]->(partner)
         RETURN partner.name ORDER BY follows.weight DESC
       } AS follows,
       broke.strain AS strain, broke.share AS share, broke.onset AS onset,
       broke.residual AS residual
ORDER BY strain DESC, parameter
