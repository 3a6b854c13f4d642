// The association score of any two nodes: 1, 0.5 or 0.
// They get half a point for being alike (one plug, or plugs of one type), and half for being near
// (one plug, one tester connector, or look-alike plugs within reach).
// param $aircraft (text) : the aircraft's name
// param $node (text) : the node's name
// param $other (text) : the other node's name
// param $revision (integer) = null : the topology's revision; the latest if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_REVISION]->(revision)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE $revision IS NULL OR revision.number = $revision
WITH revision ORDER BY revision.number DESC LIMIT 1
MATCH (node:Faultgraph {key: revision.key + '/node/' + $node})-[:ON_PLUG]->(plug)
MATCH (other:Faultgraph {key: revision.key + '/node/' + $other})-[:ON_PLUG]->(otherPlug)
WITH node, other,
     plug = otherPlug OR coalesce(plug.type = otherPlug.type, false) AS alike,
     plug = otherPlug OR coalesce(node.equipment = other.equipment, false)
       OR EXISTS { (plug)-[:LOOKS_LIKE]-(otherPlug) } AS near
RETURN node.name AS node, other.name AS other, alike, near,
       0.5 * (toInteger(alike) + toInteger(near)) AS score
