// name: create
// The properties are written out from the declared columns: other: row[1], kind: row[2], and so on.
MATCH (run:Faultgraph {key: $run})
UNWIND $rows AS row
MATCH (node:Faultgraph {key: $revision + '/node/' + row[0]})
CREATE (run)-[:MEASURED {...row}]->(node)

// name: delete
MATCH (:Faultgraph {key: $run})-[old:MEASURED]->()
DELETE old

// name: packed
UNWIND $runs AS run
MATCH (:Faultgraph {key: run})-[:HAS_PACKED]->(packed)
RETURN collect([run, packed.readings])

// name: at_nodes
MATCH (run:Faultgraph {key: $run})-[:OF_REVISION]->(revision)
CALL (run, revision) {
  UNWIND $nodes AS name
  MATCH (node:Faultgraph {key: revision.key + '/node/' + name})
  WITH DISTINCT node
  MATCH (node)<-[measured:MEASURED]-(run) RETURN node, measured
  UNION ALL
  WITH run WHERE $nodes IS NULL
  MATCH (run)-[measured:MEASURED]->(node) RETURN node, measured
}
WITH node, properties(measured) AS reading
RETURN collect([node.name] + [name IN $properties | reading[name]])
