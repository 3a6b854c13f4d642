// Real faults by plug type and by place along the aircraft's x axis.
// A fault that lies between two plugs counts at both, and once for a run and its retests.
// param $aircraft (text) : the aircraft's name
// param $metres (number) = 5 : the length of a zone
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding {real: true})
WHERE NOT EXISTS {
  (run)-[:HAS_CONFIRMATION]->(checked)
  WHERE checked.where = finding.where AND checked.cause IN ['Fault1', 'Fault2', 'NoFaultFound']
}
MATCH (finding)-[:AT]->()-[:ON_PLUG]->(plug)
OPTIONAL MATCH (run)-[:RETEST_OF]->(first)
RETURN plug.type AS plug_type, floor(plug.x_metres / $metres) * $metres AS zone_from_metres,
       count(DISTINCT [coalesce(first, run).key, finding.where]) AS faults,
       collect(DISTINCT finding.cause) AS causes, count(DISTINCT plug.name) AS plugs
ORDER BY faults DESC, plug_type, zone_from_metres
