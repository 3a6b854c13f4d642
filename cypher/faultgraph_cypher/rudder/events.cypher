// name: create
MATCH (run:Faultgraph {key: $run})
WITH run, COUNT { (run)-[:HAS_CONFIRMATION]->() } + 1 AS number
CREATE (run)-[:HAS_CONFIRMATION]->(:Faultgraph:RigConfirmation {
  key: $run + '/confirmation/' + toString(number), number: number, label: $label,
  first: $first, last: $last, note: $note, by: $by, confirmed: $at
})

// name: list
UNWIND $runs AS key
MATCH (run:Faultgraph {key: key})-[:HAS_CONFIRMATION]->(it)
WITH run, it WHERE it.label IS NOT NULL
ORDER BY run.number, it.number
RETURN run.name AS run, it.number AS number, it.label AS label, it.first AS first,
       it.last AS last, it.note AS note, it.by AS by, it.confirmed.epochMillis AS confirmed,
       it.withdrawn.epochMillis AS withdrawn, it.withdrawn_by AS withdrawn_by, it.reason AS reason

// name: withdraw
MATCH (:Faultgraph {key: $run})-[:HAS_CONFIRMATION]->(it)
WHERE it.withdrawn IS NULL AND ($number IS NULL OR it.number = $number)
SET it.withdrawn = $at, it.withdrawn_by = $by, it.reason = $reason
RETURN count(*)

// name: record
MATCH (rig:Faultgraph {key: $rig})
WITH rig, COUNT { (rig)-[:HAS_EVENT]->() } + 1 AS number
CREATE (rig)-[:HAS_EVENT]->(event:Faultgraph:RigEvent)
SET event = $event, event.number = number, event.key = $rig + '/event/' + toString(number)

// name: amend
MATCH (event:Faultgraph {key: $rig + '/event/' + toString($number)})
SET event += $changes

// name: events
MATCH (:Faultgraph {key: $rig})-[:HAS_EVENT]->(event)
RETURN event.number AS number, event.kind AS kind, event.unit AS unit, event.run AS run,
       event.parameter AS parameter, event.date.epochMillis AS date, event.reason AS reason,
       event.by AS by, event.recorded.epochMillis AS recorded,
       event.withdrawn.epochMillis AS withdrawn, event.withdrawn_by AS withdrawn_by
ORDER BY number

// name: in_force
MATCH (rig:Rig&Faultgraph)-[:HAS_EVENT]->(event {kind: $kind}) WHERE event.withdrawn IS NULL
WITH rig.name AS name, collect(event.number) AS numbers ORDER BY name
RETURN collect([name, numbers])

// name: keep_learned
// The stretches that the model learned as healthy, each by its first and its last moment.
UNWIND $rows AS row
MATCH (:Faultgraph {key: $model})-[trained:TRAINED_ON]->(:Faultgraph {key: row[0]})
SET trained.healthy_from = [stretch IN row[1] | stretch[0]],
    trained.healthy_to = [stretch IN row[1] | stretch[1]]

// name: check_learned
// A model keeps the fingerprints of the runs whose healthy label was taken back, since a run may be
// renamed or removed.
MATCH (run:Faultgraph {key: $run})<-[trained:TRAINED_ON]-(model)
WITH run, model, coalesce(model.labels_withdrawn, []) AS before,
     any(n IN range(0, size(coalesce(trained.healthy_from, [])) - 1)
         WHERE none(stretch IN $healthy
                    WHERE stretch[0] <= trained.healthy_from[n] AND trained.healthy_to[n] <= stretch[1])
     ) AS is_withdrawn
WHERE is_withdrawn <> (run.fingerprint IN before)
SET model.labels_withdrawn = CASE WHEN is_withdrawn THEN before + run.fingerprint
                                  ELSE [other IN before WHERE other <> run.fingerprint] END
RETURN count(*) > 0

// name: misled
MATCH (:Faultgraph {key: $rig})-[:HAS_MODEL]->(model)
WHERE size(model.labels_withdrawn) > 0
RETURN collect(model.name)

// name: labels
MATCH (:Faultgraph {key: $rig})-[:HAS_RUN]->(run)
WITH collect(run) AS runs
RETURN COLLECT { UNWIND runs AS run UNWIND run.labels AS label RETURN DISTINCT label } AS labels,
       [run IN runs WHERE EXISTS { (run)-[:HAS_CONFIRMATION]->() } | run.name] AS confirmed
