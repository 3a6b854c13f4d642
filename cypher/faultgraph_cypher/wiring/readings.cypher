// name: create
MATCH (run:Faultgraph {key: $run})
UNWIND $rows AS row
MATCH (node:Faultgraph {key: $revision + '/node/' + row.node})
CREATE (run)-[:MEASURED {
  kind: row.kind, ohms: row.ohms, qualifier: row.qualifier, result: row.result,
  min_ohms: row.min_ohms, max_ohms: row.max_ohms, other: row.other, end: row.end,
  status: row.status, retest: row.retest, found: row.found, against: row.against,
  volts: row.volts, value: row.value, min_value: row.min_value, max_value: row.max_value,
  unit: row.unit, expected: row.expected
}]->(node)

// name: delete
MATCH (:Faultgraph {key: $run})-[old:MEASURED]->()
DELETE old

// name: each_once
// Readings come in a few sorts, and each sort's words are sent once.
MATCH (:Faultgraph {key: $run})-[r:MEASURED]->(node)
WHERE r.end IS NULL OR r.end = 'from'
RETURN r.kind AS kind, r.result AS result, r.qualifier AS qualifier, r.status AS status,
       r.retest AS retest, r.found AS found, r.against AS against, r.volts AS volts, r.unit AS unit,
       r.min_value AS min_value, r.max_value AS max_value,
       collect([node.name, r.other, r.ohms, r.min_ohms, r.max_ohms, r.value, r.expected]) AS rows

// name: at_nodes
MATCH (:Faultgraph {key: $run})-[r:MEASURED]->(node)
WHERE $nodes IS NULL OR node.name IN $nodes
RETURN collect([
  node.name, r.other, r.kind, r.ohms, r.qualifier, r.min_ohms, r.max_ohms, r.status, r.retest,
  r.found, r.against, r.volts, r.value, r.min_value, r.max_value, r.unit, r.result, r.expected
])
