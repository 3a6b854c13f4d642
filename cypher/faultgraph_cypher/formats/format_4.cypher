// name: revisions
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_REVISION]->(revision)
WHERE NOT EXISTS { (revision)-[:HAS_PACKED]->() }
RETURN collect([aircraft.key, revision.key])

// name: runs
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_RUN]->(run)
WHERE NOT EXISTS { (run)-[:HAS_PACKED]->() }
RETURN collect([aircraft.key, run.key])

// name: pack
MATCH (owner:Faultgraph {key: $owner}) WHERE NOT EXISTS { (owner)-[:HAS_PACKED]->() }
CREATE (owner)-[:HAS_PACKED]->(packed:Faultgraph:Packed {key: 'packed/' + randomUUID()})
SET packed += $tables

// name: equipment
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(e)
OPTIONAL MATCH (e)-[:PART_OF]->(parent)
WITH e, parent ORDER BY e.index
RETURN collect(e {equipment: e.name, parent: parent.name, .type, .branch, .manufacturer})

// name: plugs
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(p)
WITH p ORDER BY p.index
RETURN collect(p {plug: p.name, .type, x: p.x_metres, y: p.y_metres, z: p.z_metres})

// name: nodes
MATCH (:Faultgraph {key: $revision})-[:HAS_NODE]->(n)
WITH n ORDER BY n.index
RETURN collect(n {
  node: n.name, .plug, .pin, .equipment, .max_resistance_ohms, .min_insulation_ohms, .access,
  .lead_ohms
})

// name: wires
MATCH (:Faultgraph {key: $revision})-[:HAS_WIRE]->(wire)<-[:END_OF]-(node)
WITH wire, node ORDER BY wire.name, node.index
RETURN collect(wire {
  wire: wire.name, node: node.name, .gauge, .length_metres, .material, .effectivity
})

// name: parts
MATCH (:Faultgraph {key: $revision})-[:HAS_PART]->(part)<-[pin:PIN_OF]-(node)
WHERE pin.from IS NULL
WITH part, pin, node ORDER BY part.name, node.name, pin.to
RETURN collect(part {
  part: part.name, .kind, node: node.name, other: pin.to, .value, .tolerance, .effectivity
})

// name: readings
MATCH (:Faultgraph {key: $run})-[reading:MEASURED]->(node)
WHERE coalesce(reading.end, 'from') = 'from'
RETURN collect(reading {.*, node: node.name})

// name: diagnoses
MATCH (:Faultgraph {key: $run})-[:HAS_DIAGNOSIS]->(diagnosis)-[:FOUND]->(finding)
WITH diagnosis, finding ORDER BY finding.rank
RETURN diagnosis.key AS key, collect({
  key: finding.key, diagnosis: coalesce(finding.counts_as, finding.diagnosis),
  explains: [(finding)-[link:EXPLAINS]->(node) | [node.name, link.tests, link.others]]
}) AS findings

// name: keep_readings
UNWIND $rows AS row
MATCH (finding:Faultgraph {key: row.key})
SET finding.reading_nodes = [reading IN row.readings | reading[0]],
    finding.reading_others = [reading IN row.readings | reading[1]],
    finding.reading_tests = [reading IN row.readings | reading[2]]

// name: share_findings
MATCH (:Faultgraph {key: $run})-[:HAS_DIAGNOSIS]->(diagnosis)-[:FOUND]->(finding)
MATCH (finding)-[:EXPLAINS]->()-[link:ASSOCIATED_WITH {diagnosis: diagnosis.key}]->(partner)
WITH DISTINCT finding, link, partner
WHERE EXISTS { (partner)<-[:EXPLAINS]-(finding) }
WITH link, min(finding.rank) AS rank
SET link.finding = rank

// name: kinds_of_change
MATCH (change:Change:Faultgraph) WHERE change.kind IS NULL
SET change.kind = CASE
  WHEN change.what STARTS WITH 'was renamed' THEN 'rename'
  WHEN change.what STARTS WITH 'was removed' THEN 'removal'
  WHEN change.what STARTS WITH 'was tested at' THEN 'new time'
  WHEN change.what STARTS WITH 'was replaced' THEN 'replacement'
  WHEN change.what STARTS WITH 'was read again' THEN 'growth'
  ELSE 'move' END

// name: assess_again
MATCH (:Aircraft:Faultgraph)-[:HAS_AIRFRAME]->(airframe)
WHERE airframe.outdated IS NULL AND EXISTS { (airframe)-[:HAS_TEST|HAS_UNREAD_LOG]->() }
SET airframe.outdated = true,
    airframe.verdict = CASE airframe.verdict WHEN 'clear' THEN 'incomplete' ELSE airframe.verdict END
