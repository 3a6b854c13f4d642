// name: finding_pins
MATCH (run:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->({rank: $rank})-[:AT]->(place)
CALL (place) {
  MATCH (place)<-[:PART_OF*0..]-(holder)<-[:TESTED_BY]-(node) RETURN holder, node
  UNION
  // Apart, because one pattern can't use the failed pin's own ON_PLUG twice.
  MATCH (place)-[:ON_PLUG*0..1]->(holder:Plug)
  MATCH (holder)<-[:ON_PLUG]-(node) RETURN holder, node
}
WITH DISTINCT holder, node
RETURN collect([node.name, holder.name, holder:Plug])

// name: scores
// The same rule as the cookbook's `association`.
MATCH (node:Faultgraph {key: $revision + '/node/' + $node})-[:ON_PLUG]->(plug)
UNWIND $others AS name
MATCH (other:Faultgraph {key: $revision + '/node/' + name})-[:ON_PLUG]->(otherPlug)
WITH other,
     plug = otherPlug OR coalesce(plug.type = otherPlug.type, false) AS alike,
     plug = otherPlug OR coalesce(node.equipment = other.equipment, false)
       OR EXISTS { (plug)-[:LOOKS_LIKE]-(otherPlug) } AS near
RETURN other.name AS name, 0.5 * (toInteger(alike) + toInteger(near)) AS score

// name: linked
MATCH (start:Faultgraph {key: $revision + '/' + $kind + '/' + $name})
MATCH (start)-[link:ON_PLUG|TESTED_BY|HOOKED_TO|PART_OF|WIRED_TO|LOOKS_LIKE]-(other)
RETURN other.name AS name, type(link) AS link,
       CASE WHEN other:TestNode THEN 'node' WHEN other:Plug THEN 'plug' ELSE 'equipment' END AS kind
ORDER BY kind = 'node', name

// name: associated
MATCH (:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->(diagnosis)
MATCH (node:Faultgraph {key: $revision + '/node/' + $node})
// DISTINCT makes the search go on from the node.
WITH DISTINCT diagnosis, node
MATCH (node)-[:ASSOCIATED_WITH {diagnosis: diagnosis.key}]-(partner)
RETURN collect(DISTINCT partner.name)

// name: diagnoses
MATCH (:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->(diagnosis)
UNWIND $nodes AS name
MATCH (node:Faultgraph {key: $revision + '/node/' + name})
WITH DISTINCT diagnosis, node
MATCH (node)<-[diagnosed:DIAGNOSED]-(diagnosis)
RETURN collect([node.name, diagnosed.label])

// name: reached
MATCH (:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)
MATCH (finding)-[:EXPLAINS|NEEDS_RETEST]->(node)
WITH DISTINCT finding, node
RETURN collect([finding.rank, node.name, node.plug, node.equipment])

// name: first_nodes
MATCH (:Faultgraph {key: $run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)-[:EXPLAINS]->(node)
WITH finding, min(node.name) AS name ORDER BY finding.rank
RETURN collect(DISTINCT name)
