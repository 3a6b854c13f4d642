// Meta-path node, plug, equipment: the tester connectors that serve a node's plug.
// The two indexes are the rows of a PyG edge_index.
// param $aircraft (text) : the aircraft's name
// param $node (text) = null : the start node; every node if null
// param $revision (integer) = null : the topology's revision; the latest if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_REVISION]->(revision)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE $revision IS NULL OR revision.number = $revision
WITH revision ORDER BY revision.number DESC LIMIT 1
MATCH (revision)-[:HAS_NODE]->(source) WHERE $node IS NULL OR source.name = $node
MATCH (source)-[:ON_PLUG]->(:Plug)-[:HOOKED_TO]->(target)
RETURN source.name AS source, target.name AS target,
       source.index AS source_index, target.index AS target_index
