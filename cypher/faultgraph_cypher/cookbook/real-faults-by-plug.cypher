// Real faults by plug type and by place along the aircraft's x axis, the most for each pin first.
// These are counts: `patterns` says which are more than chance.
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
WITH plug.type AS plug_type, floor(plug.x_metres / $metres) * $metres AS zone_from_metres,
     count(DISTINCT fault) AS faults, collect(DISTINCT fault.cause) AS causes,
     count(DISTINCT plug.name) AS plugs, max(plug.revision) AS number, aircraft
// All such plugs' pins, with faults or not.
CALL (aircraft, number, plug_type, zone_from_metres) {
  MATCH (aircraft)-[:HAS_REVISION]->({number: number})-[:HAS_PLUG]->(like)
  WHERE coalesce(like.type, '') = coalesce(plug_type, '')
    AND coalesce(floor(like.x_metres / $metres) * $metres = zone_from_metres,
                 like.x_metres IS NULL AND zone_from_metres IS NULL)
  RETURN sum(COUNT { (like)<-[:ON_PLUG]-() }) AS pins
}
RETURN plug_type, zone_from_metres, faults, causes, plugs, toFloat(faults) / nullIf(pins, 0) AS faults_per_pin
ORDER BY faults_per_pin DESC, plug_type, zone_from_metres
