// name: store
MATCH (store:Faultgraph {key: 'store'}) RETURN properties(store)

// name: declare_names
// The names stay, though the node doesn't.
CREATE (it:$($labels)) SET it = $properties
FOREACH (type IN $types | CREATE (it)-[:$(type)]->(it))
DETACH DELETE it

// name: set_version
MERGE (store:Faultgraph {key: 'store'})
SET store:Store, store.version = $version, store.catching_up = true

// name: caught_up
MATCH (store:Faultgraph {key: 'store'}) REMOVE store.catching_up

// name: await_indexes
CALL db.awaitIndex('faultgraph_name')

// name: v1_unique_keys
// On our own label alone, so that a user's other data is never constrained.
CREATE CONSTRAINT faultgraph_key IF NOT EXISTS FOR (n:Faultgraph) REQUIRE n.key IS UNIQUE

// name: v1_names
CREATE INDEX faultgraph_name IF NOT EXISTS FOR (n:Faultgraph) ON (n.name)
