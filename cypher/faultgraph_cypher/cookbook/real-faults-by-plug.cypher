// Real faults by plug type and by place along the aircraft's x axis.
// A fault that lies between two plugs counts at both, and once however often it was seen.
// param $aircraft (text) : the aircraft's name
// param $metres (number) = 5 : the length of a zone
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_AIRFRAME]->(airframe)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (airframe)-[:HAS_FAULT]->(fault {real: true})
// Its finding's places or, where a person found it behind another cause, its own pins.
CALL (fault) {
  MATCH (fault)-[seen:SEEN_IN]->(run {name: fault.run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)
  WHERE finding.rank = seen.rank AND finding.real
  MATCH (finding)-[:AT]->()-[:ON_PLUG*0..1]->(plug:Plug)
  RETURN plug
  UNION
  MATCH (fault)-[seen:SEEN_IN]->(run {name: fault.run})-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->(finding)
  WHERE finding.rank = seen.rank AND NOT finding.real
  MATCH (finding)-[:EXPLAINS]->(node)-[:ON_PLUG]->(plug) WHERE node.name IN fault.pins
  RETURN plug
}
RETURN plug.type AS plug_type, floor(plug.x_metres / $metres) * $metres AS zone_from_metres,
       count(DISTINCT fault) AS faults, collect(DISTINCT fault.cause) AS causes,
       count(DISTINCT plug.name) AS plugs
ORDER BY faults DESC, plug_type, zone_from_metres
