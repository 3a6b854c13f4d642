// name: roots
// Every write starts by locking one of these.
MATCH (root:Store|Aircraft|Rig) WHERE root:Faultgraph
RETURN root.key AS key ORDER BY key

// name: nodes
// A record costs the driver far more than a row in a list does.
MATCH (node) WHERE ($all OR node:Faultgraph) AND NOT (node:Faultgraph AND node:Claim|Store)
WITH node ORDER BY any(label IN labels(node) WHERE label IN $first) DESC
WITH collect(node) AS nodes
UNWIND range(0, size(nodes) - 1, $batch) AS start
RETURN [node IN nodes[start..start + $batch] | [elementId(node), labels(node), properties(node)]]

// name: relationships
// A hundred sources at a time, since a pin has a few and a run has one for each reading.
MATCH (source) WHERE ($all OR source:Faultgraph) AND EXISTS { (source)-->() }
WITH collect(source) AS sources
UNWIND range(0, size(sources) - 1, 100) AS first
WITH COLLECT { UNWIND sources[first..first + 100] AS source MATCH (source)-[it]->() RETURN it } AS leaving
UNWIND range(0, size(leaving) - 1, $batch) AS start
RETURN [it IN leaving[start..start + $batch] |
        [elementId(startNode(it)), elementId(endNode(it)), type(it), properties(it)]]

// name: holds_data
RETURN EXISTS {
  MATCH (node)
  WHERE ($all OR node:Faultgraph) AND NOT (node:Faultgraph AND node:Claim|Store|ModelSeries)
}

// name: begin
MATCH (store:Faultgraph {key: 'store'})
SET store.restoring = true, store.restorer = $restorer, store.version = $version

// name: restorer
MATCH (store:Faultgraph {key: 'store'}) RETURN store.restorer

// name: finish
MATCH (store:Faultgraph {key: 'store'}) REMOVE store.restoring, store.restorer

// name: delete_relationships
MATCH (node)-[relationship]->() WHERE $all OR node:Faultgraph
WITH relationship LIMIT 50000
DELETE relationship
RETURN count(*)

// name: delete_nodes
MATCH (node) WHERE ($all OR node:Faultgraph) AND NOT (node:Faultgraph AND node:Store)
WITH node LIMIT 20000
DETACH DELETE node
RETURN count(*)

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
