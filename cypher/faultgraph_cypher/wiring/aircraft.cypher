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

// name: aircraft
MATCH (aircraft:Faultgraph {key: $key})

// name: as_aircraft
// The ending of each statement that reads an aircraft.
RETURN aircraft {
  .*,
  revisions: COLLECT {
    MATCH (aircraft)-[:HAS_REVISION]->(revision)
    RETURN revision {.key, .number, .max_resistance_ohms, .min_insulation_ohms}
    ORDER BY revision.number
  },
  has_unread_logs: EXISTS { (log:UnreadLog {stored: false}) WHERE log:Faultgraph }
} AS stored

// name: require
MATCH (aircraft:Faultgraph {key: $key})
SET aircraft += $properties

// name: built_to
MATCH (:Faultgraph {key: $key})-[:BUILT_TO]->(revision) RETURN revision.number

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

// name: create_bundles
MATCH (revision:Faultgraph {key: $revision})
UNWIND $rows AS row
CREATE (revision)-[:HAS_BUNDLE]->(:Faultgraph:Bundle {
  key: $revision + '/bundle/' + row.bundle, name: row.bundle,
  aircraft: revision.aircraft, revision: revision.number
})

// name: link_bundles
UNWIND $rows AS row
MATCH (wire:Faultgraph {key: $revision + '/wire/' + row.wire})
MATCH (bundle:Faultgraph {key: $revision + '/bundle/' + row.bundle})
CREATE (wire)-[:IN_BUNDLE {index: row.index}]->(bundle)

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

// name: read_packed
UNWIND $revisions AS key
MATCH (revision:Faultgraph {key: key})-[:HAS_PACKED]->(packed)
RETURN properties(revision) AS revision, properties(packed) AS tables

// name: delete
MATCH (aircraft:Faultgraph {key: $key})
      -[:HAS_EVENT|HAS_REVISION|HAS_AIRFRAME|HAS_FLEET|HAS_SAMPLE|HAS_PATTERN|HAS_ASSOCIATION|HAS_EQUIPMENT]->(owned)
CALL (owned) {
  MATCH (owned)-[:HAS_NODE|HAS_PLUG|HAS_WIRE|HAS_BUNDLE|HAS_PART|HAS_EQUIPMENT|HAS_PACKED|HAS_FAULT|HAS_CHANGE]->(part)
  DETACH DELETE part
}
DETACH DELETE owned, aircraft
