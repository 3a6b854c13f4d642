// name: write
// The ending of each statement that stores what a `run` states and what it was hooked up to.
CALL (run) {
  MATCH (run)-[:STATES]->(before)
  DETACH DELETE before
}
CALL (run) {
  MATCH (run)-[before:USED]->()
  DELETE before
}
CALL (run) {
  UNWIND range(0, size($facts) - 1) AS n
  CREATE (run)-[:STATES]->(fact:Faultgraph:Fact)
  SET fact = $facts[n], fact.key = 'fact/' + run.id + '/' + toString(n)
}
// What only a run's own hook-up names is keyed as the design's is, so that findings point at it.
CALL (aircraft, revision) {
  UNWIND $equipment AS row
  MERGE (equipment:Faultgraph {key: revision.key + '/equipment/' + row.equipment})
  ON CREATE SET equipment:Equipment, equipment.name = row.equipment,
    equipment.aircraft = aircraft.name, equipment.revision = revision.number
  SET equipment.type = coalesce(row.type, equipment.type),
      equipment.branch = coalesce(row.branch, equipment.branch),
      equipment.manufacturer = coalesce(row.manufacturer, equipment.manufacturer)
  MERGE (aircraft)-[:HAS_EQUIPMENT]->(equipment)
}
CALL (revision) {
  UNWIND $equipment AS row
  MATCH (equipment:Faultgraph {key: revision.key + '/equipment/' + row.equipment})
  MATCH (parent:Faultgraph {key: revision.key + '/equipment/' + row.parent})
  WHERE NOT EXISTS { (equipment)-[:PART_OF]->() }
  CREATE (equipment)-[:PART_OF]->(parent)
}
UNWIND $used AS row
MATCH (connector:Faultgraph {key: revision.key + '/equipment/' + row.equipment})
CREATE (run)-[:USED {plugs: row.plugs, pins: row.pins}]->(connector)

// name: of_run
MATCH (aircraft)-[:HAS_RUN]->(run:Faultgraph {key: $key})-[:OF_REVISION]->(revision)

// name: headers
// Runs of formats 1 to 3 have these only as JSON.
MATCH (:Faultgraph {key: $airframe})-[:HAS_TEST]->(run)
WHERE NOT EXISTS { (run)-[:STATES|USED]->() }
RETURN collect([run.key, run.header])

// name: place_findings
// Their findings named a connector of the run's own hook-up only in words.
MATCH (run:Faultgraph {key: $key})-[:OF_REVISION]->(revision)
MATCH (run)-[:HAS_DIAGNOSIS]->()-[:FOUND]->(finding)
WHERE finding.kind IN ['connector', 'swapped connectors', 'box down']
UNWIND split(finding.where, [' or ', ' and ', ', ']) AS name
MATCH (equipment:Faultgraph {key: revision.key + '/equipment/' + name})
MERGE (finding)-[:AT]->(equipment)
