// name: aircraft
MATCH (it:Aircraft:Faultgraph {name: $name}) RETURN true

// name: aircraft_revision
MATCH (:Aircraft:Faultgraph {name: $owner})-[:HAS_REVISION]->({number: $name}) RETURN true

// name: aircraft_serial
MATCH (:Aircraft:Faultgraph {name: $owner})-[:HAS_AIRFRAME]->({serial: $name})-[:HAS_TEST]->()
RETURN true LIMIT 1

// name: aircraft_run
MATCH (run:Faultgraph:TestRun {name: $name, aircraft: $owner})
USING INDEX SEEK run:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
RETURN true LIMIT 1

// name: aircraft_node
MATCH (node:Faultgraph:TestNode {name: $name, aircraft: $owner})
USING INDEX SEEK node:Faultgraph(name)
RETURN true LIMIT 1

// name: aircraft_wire
MATCH (item:Faultgraph {name: $name, aircraft: $owner})
USING INDEX SEEK item:Faultgraph(name)
WHERE item:Wire|Part
RETURN true LIMIT 1

// name: aircraft_connector
MATCH (item:Faultgraph:Equipment {name: $name, aircraft: $owner})
USING INDEX SEEK item:Faultgraph(name)
RETURN true LIMIT 1

// name: aircraft_fact
MATCH (:Aircraft:Faultgraph {name: $owner})-[:HAS_RUN]->()-[:STATES]->(fact)
WHERE toLower(fact.name) = toLower($name)
RETURN true LIMIT 1

// name: wiring_model
MATCH (:Model:Faultgraph {scope: 'wiring', name: $name}) RETURN true

// name: rig
MATCH (it:Rig:Faultgraph {name: $name}) RETURN true

// name: rig_run
MATCH (:Rig:Faultgraph {name: $owner})-[:HAS_RUN]->({name: $name}) RETURN true LIMIT 1

// name: rig_model
MATCH (:Rig:Faultgraph {name: $owner})-[:HAS_MODEL]->({name: $name}) RETURN true
