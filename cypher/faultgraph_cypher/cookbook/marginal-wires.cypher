// Wires that pass, but are far from the same wire on other airframes.
// param $aircraft (text) : the aircraft's name
// param $serial (text) = null : one airframe; all if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)-[m:MARGINAL]->(node)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE NOT run.withdrawn AND ($serial IS NULL OR run.serial = $serial)
RETURN run.serial AS serial, node.name AS from, m.other AS to, m.kind AS test, m.ohms AS ohms,
       m.expected AS expected, m.sigmas AS sigmas
ORDER BY serial, sigmas DESC
