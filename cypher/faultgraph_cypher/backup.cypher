// name: roots
// Every write starts by locking one of these.
MATCH (root:Store|Aircraft|Rig) WHERE root:Faultgraph
RETURN root.key AS key ORDER BY key

// name: nodes
MATCH (node) WHERE ($all OR node:Faultgraph) AND NOT (node:Faultgraph AND node:Claim|Store)
RETURN elementId(node), labels(node), properties(node)

// name: relationships
MATCH (source)-[relationship]->(target) WHERE $all OR (source:Faultgraph AND target:Faultgraph)
RETURN elementId(source), elementId(target), type(relationship), properties(relationship)

// name: holds_data
RETURN EXISTS {
  MATCH (node)
  WHERE ($all OR node:Faultgraph) AND NOT (node:Faultgraph AND node:Claim|Store|ModelSeries)
}

// name: mark
MATCH (store:Faultgraph {key: 'store'}) SET store.restoring = $restoring, store.version = $version

// name: delete_relationships
MATCH (node)-[relationship]->() WHERE $all OR node:Faultgraph
CALL { WITH relationship DELETE relationship } IN TRANSACTIONS OF 20000 ROWS

// name: delete_nodes
MATCH (node) WHERE ($all OR node:Faultgraph) AND NOT (node:Faultgraph AND node:Store)
CALL { WITH node DETACH DELETE node } IN TRANSACTIONS OF 5000 ROWS

// name: create_nodes
UNWIND $rows AS row
CREATE (node:$(row[0]))
SET node = row[1]
RETURN collect(elementId(node))

// name: create_relationships
UNWIND $rows AS row
MATCH (source) WHERE elementId(source) = row[0]
MATCH (target) WHERE elementId(target) = row[1]
CREATE (source)-[relationship:$(row[2])]->(target)
SET relationship = row[3]
