// name: list_aircraft
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_REVISION]->(revision)
WITH aircraft, revision ORDER BY revision.number
WITH aircraft, last(collect(revision)) AS latest
RETURN aircraft.name AS aircraft, latest.number AS revisions,
       COUNT { (latest)-[:HAS_NODE]->() } AS nodes, COUNT { (latest)-[:HAS_PLUG]->() } AS plugs,
       COUNT { (latest)-[:HAS_WIRE]->() } AS wires,
       COUNT { (latest)-[:HAS_EQUIPMENT]->() } AS equipment,
       COUNT { (aircraft)-[:HAS_RUN]->() } AS runs
ORDER BY aircraft

// name: revisions
MATCH (aircraft:Faultgraph {key: $key})-[:HAS_REVISION]->(revision)
RETURN revision.key AS key, aircraft.name AS aircraft, revision.number AS number,
       revision.max_resistance_ohms AS max_resistance_ohms,
       revision.min_insulation_ohms AS min_insulation_ohms
ORDER BY number

// name: built_to
MATCH (:Faultgraph {key: $key})-[:BUILT_TO]->(revision) RETURN revision.number

// name: build_to
MATCH (aircraft)-[:HAS_REVISION]->(revision:Faultgraph {key: $revision})
MERGE (airframe:Faultgraph {key: $key})
SET airframe:Airframe, airframe.aircraft = aircraft.name, airframe.serial = $serial
MERGE (aircraft)-[:HAS_AIRFRAME]->(airframe)
MERGE (airframe)-[:BUILT_TO]->(revision)
WITH airframe, revision
MATCH (airframe)-[before:BUILT_TO]->(other) WHERE other <> revision
DELETE before

// name: options
MATCH (aircraft:Faultgraph {key: $key}) RETURN aircraft.read_options

// name: remember
MATCH (aircraft:Faultgraph {key: $key}) SET aircraft.read_options = $options

// name: merge_aircraft
MERGE (aircraft:Faultgraph {key: $key}) ON CREATE SET aircraft:Aircraft, aircraft.name = $name

// name: create_revision
MATCH (aircraft:Faultgraph {key: $aircraft})
CREATE (aircraft)-[:HAS_REVISION]->(revision:Faultgraph:Revision)
SET revision = $revision, revision.created = datetime()

// name: create_equipment
MATCH (revision:Faultgraph {key: $revision})
UNWIND $rows AS row
CREATE (revision)-[:HAS_EQUIPMENT]->(:Faultgraph:Equipment {
  key: $revision + '/equipment/' + row.equipment, name: row.equipment, index: row.index,
  aircraft: revision.aircraft, revision: revision.number,
  type: row.type, branch: row.branch, manufacturer: row.manufacturer
})

// name: link_equipment
UNWIND $rows AS row
MATCH (child:Faultgraph {key: $revision + '/equipment/' + row.equipment})
MATCH (parent:Faultgraph {key: $revision + '/equipment/' + row.parent})
CREATE (child)-[:PART_OF]->(parent)

// name: create_plugs
MATCH (revision:Faultgraph {key: $revision})
UNWIND $rows AS row
CREATE (revision)-[:HAS_PLUG]->(:Faultgraph:Plug {
  key: $revision + '/plug/' + row.plug, name: row.plug, index: row.index,
  aircraft: revision.aircraft, revision: revision.number,
  type: row.type, x_metres: row.x, y_metres: row.y, z_metres: row.z
})

// name: create_nodes
MATCH (revision:Faultgraph {key: $revision})
UNWIND $rows AS row
MATCH (plug:Faultgraph {key: $revision + '/plug/' + row.plug})
OPTIONAL MATCH (connector:Faultgraph {key: $revision + '/equipment/' + row.equipment})
CREATE (revision)-[:HAS_NODE]->(node:Faultgraph:TestNode {
  key: $revision + '/node/' + row.node, name: row.node, index: row.index,
  aircraft: revision.aircraft, revision: revision.number, plug: row.plug, pin: row.pin,
  equipment: row.equipment, access: row.access, lead_ohms: row.lead_ohms,
  max_resistance_ohms: row.max_resistance_ohms, min_insulation_ohms: row.min_insulation_ohms
})-[:ON_PLUG]->(plug)
WITH node, connector WHERE connector IS NOT NULL
CREATE (node)-[:TESTED_BY]->(connector)

// name: hook_up
UNWIND $rows AS row
MATCH (plug:Faultgraph {key: $revision + '/plug/' + row.plug})
MATCH (connector:Faultgraph {key: $revision + '/equipment/' + row.equipment})
CREATE (plug)-[:HOOKED_TO]->(connector)

// name: create_wires
MATCH (revision:Faultgraph {key: $revision})
UNWIND $rows AS row
CREATE (revision)-[:HAS_WIRE]->(wire:Faultgraph:Wire {
  key: $revision + '/wire/' + row.wire, name: row.wire,
  aircraft: revision.aircraft, revision: revision.number, gauge: row.gauge,
  length_metres: row.length_metres, material: row.material, effectivity: row.effectivity
})
WITH wire, row
UNWIND row.node AS name
MATCH (node:Faultgraph {key: $revision + '/node/' + name})
CREATE (node)-[:END_OF]->(wire)

// name: create_parts
MATCH (revision:Faultgraph {key: $revision})
UNWIND $rows AS row
CREATE (revision)-[:HAS_PART]->(part:Faultgraph:Part {
  key: $revision + '/part/' + row.key, name: row.part, kind: row.kind,
  aircraft: revision.aircraft, revision: revision.number,
  value: row.value, tolerance: row.tolerance, effectivity: row.effectivity
})
WITH part, row
UNWIND row.pins AS pin
MATCH (node:Faultgraph {key: $revision + '/node/' + pin[0]})
CREATE (node)-[:PIN_OF {to: pin[1]}]->(part)
WITH part, pin
MATCH (other:Faultgraph {key: $revision + '/node/' + pin[1]})
CREATE (other)-[:PIN_OF {from: pin[0]}]->(part)

// name: link_far_ends
UNWIND $rows AS row
MATCH (first:Faultgraph {key: $revision + '/node/' + row.first})
MATCH (second:Faultgraph {key: $revision + '/node/' + row.second})
CREATE (first)-[:WIRED_TO]->(second)

// name: link_adjacent
UNWIND $rows AS row
MATCH (first:Faultgraph {key: $revision + '/node/' + row.first})
MATCH (second:Faultgraph {key: $revision + '/node/' + row.second})
CREATE (first)-[:ADJACENT_TO]->(second)

// name: link_look_alikes
UNWIND $rows AS row
MATCH (first:Faultgraph {key: $revision + '/plug/' + row.first})
MATCH (second:Faultgraph {key: $revision + '/plug/' + row.second})
CREATE (first)-[:LOOKS_LIKE {metres: row.metres}]->(second)

// name: read_equipment
MATCH (:Faultgraph {key: $revision})-[:HAS_EQUIPMENT]->(e)
OPTIONAL MATCH (e)-[:PART_OF]->(parent)
WITH e, parent ORDER BY e.index
RETURN collect([e.name, parent.name, e.type, e.branch, e.manufacturer])

// name: read_plugs
MATCH (:Faultgraph {key: $revision})-[:HAS_PLUG]->(p)
WITH p ORDER BY p.index
RETURN collect([p.name, p.type, p.x_metres, p.y_metres, p.z_metres])

// name: read_nodes
MATCH (:Faultgraph {key: $revision})-[:HAS_NODE]->(n)
WITH n ORDER BY n.index
RETURN collect([n.name, n.plug, n.pin, n.equipment, n.max_resistance_ohms, n.min_insulation_ohms,
                n.access, n.lead_ohms])

// name: read_wires
MATCH (:Faultgraph {key: $revision})-[:HAS_WIRE]->(wire)<-[:END_OF]-(node)
WITH wire, node ORDER BY wire.name, node.index
RETURN collect([wire.name, node.name, wire.gauge, wire.length_metres, wire.material,
                wire.effectivity])

// name: read_parts
MATCH (:Faultgraph {key: $revision})-[:HAS_PART]->(part)<-[pin:PIN_OF]-(node)
WHERE pin.from IS NULL
WITH part, pin, node ORDER BY part.name, node.name, pin.to
RETURN collect([part.name, part.kind, node.name, pin.to, part.value, part.tolerance,
                part.effectivity])

// name: stated_defaults
MATCH (revision:Faultgraph {key: $revision}) RETURN revision.stated_defaults

// name: delete
MATCH (aircraft:Faultgraph {key: $key})
      -[:HAS_REVISION|HAS_AIRFRAME|HAS_FLEET|HAS_SAMPLE|HAS_PATTERN|HAS_ASSOCIATION]->(owned)
CALL (owned) {
  MATCH (owned)-[:HAS_NODE|HAS_PLUG|HAS_WIRE|HAS_PART|HAS_EQUIPMENT|HAS_FAULT|HAS_CHANGE]->(part)
  DETACH DELETE part
}
DETACH DELETE owned, aircraft
