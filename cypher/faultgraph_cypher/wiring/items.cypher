// name: named
MATCH (item:Faultgraph {name: $name, aircraft: $aircraft})
USING INDEX SEEK item:Faultgraph(name)
WHERE item:Wire|Part|Plug|Equipment|Bundle|TestNode
WITH item ORDER BY item.revision, item.key
RETURN collect(properties(item))

// name: neighbours
UNWIND $items AS key
MATCH (item:Faultgraph {key: key})
CALL (item) {
  MATCH (item)<-[:END_OF|PIN_OF*0..1]-()-[:ON_PLUG]->(other) RETURN other
  UNION
  MATCH (item)<-[:ON_PLUG*0..1]-()-[:END_OF|PIN_OF]->(other) RETURN other
  UNION
  MATCH (item)-[:IN_BUNDLE|HOOKED_TO|PART_OF]-(other) RETURN other
}
WITH DISTINCT other WHERE other.name <> $name
RETURN collect([other.key, other.name])

// name: faults
// A plug has those of its pins, a bundle those of its wires, and a box those of its connectors.
UNWIND $items AS key
MATCH (:Faultgraph {key: key})<-[:ON_PLUG|IN_BUNDLE|PART_OF*0..]-(place)
WITH DISTINCT place
MATCH (place)<-[at:AT]-(fault:Fault)
WITH fault, min(at.tied) AS tied, max(place.revision) AS revision
ORDER BY fault.opened, fault.serial, fault.number
RETURN collect(fault {
  .serial, .run, .number, .first_seen, .diagnosis, .cause, .where, .state, .repair, .real,
  fault: fault.id, tied: tied, revision: revision
})

// name: dispositions
UNWIND $items AS key
MATCH (:Faultgraph {key: key})<-[:ON_PLUG|IN_BUNDLE*0..1]-(place)
WITH DISTINCT place
MATCH (place)<-[:AT]-(made:Disposition|Work)<-[:HAS_DISPOSITION|HAS_WORK]-(airframe:Airframe)
WITH DISTINCT airframe, made ORDER BY made.recorded
RETURN collect(made {
  .what, .reference, .reason, .by, .recorded, .withdrawn, event: made.id,
  type: coalesce(made.type, 'work'), serial: airframe.serial, run: airframe.runs[0]
})

// name: users
// The runs that used a tester connector, by their revision and their own hook-up.
UNWIND $items AS key
MATCH (:Faultgraph {key: key})<-[:USED]-(run)-[:OF_REVISION]->(revision)
RETURN revision.key AS revision, run.hook_up AS hook_up, collect(run.key) AS runs

// name: readings
UNWIND $pins AS name
MATCH (node:Faultgraph {key: $revision + '/node/' + name})
WITH DISTINCT node
MATCH (node)<-[r:MEASURED]-(run)
WHERE NOT run.withdrawn AND r.qualifier <> 'blank' AND ($runs IS NULL OR run.key IN $runs)
  AND CASE WHEN r.other IS NULL THEN true WHEN r.other IN $pins THEN r.end = 'from' ELSE $to_any END
RETURN collect([
  CASE r.end WHEN 'to' THEN r.other ELSE node.name END,
  CASE r.end WHEN 'to' THEN node.name ELSE r.other END,
  r.kind, r.operated, run.airframe, run.serial, run.name, r.qualifier, r.result,
  coalesce(r.ohms, r.value), coalesce(r.min_ohms, r.min_value), coalesce(r.max_ohms, r.max_value),
  r.expected, r.unit, coalesce(run.tested_from, run.received).epochMillis, run.stored.epochMillis
])

// name: places
MATCH (:Faultgraph {key: $airframe})-[:HAS_FAULT]->(fault)-[at:AT]->(place)
RETURN collect([fault.id, place.key, place.name, at.tied])

// name: entry_places
MATCH (:Faultgraph {key: $airframe})-[:HAS_DISPOSITION|HAS_WORK]->(entry)-[:AT]->(place)
RETURN collect([entry.id, place.key])
