// Real faults by plug type and by place along the aircraft's x axis, the most for each pin first.
// These are counts: `patterns` says which are more than chance.
// A fault that lies between two plugs counts at both, and once however often it was seen.
// param $aircraft (text) : the aircraft's name
// param $metres (number) = 5 : the length of a zone
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})
USING INDEX SEEK aircraft:Faultgraph(name)
CALL (aircraft) {
  MATCH (aircraft)-[:HAS_AIRFRAME]->()-[:HAS_TEST]->(run)-[:CURRENT_DIAGNOSIS]->(diagnosis)
  MATCH (run)<-[seen:SEEN_IN]-(fault {real: true, run: run.name})
  OPTIONAL MATCH (finding:Faultgraph {key: diagnosis.key + '/' + toString(seen.rank)})
  // Its finding's places or, where a person found it behind another cause, its own pins.
  UNWIND CASE WHEN finding.real
    THEN [(finding)-[:AT]->()-[:ON_PLUG*0..1]->(plug:Plug) | plug]
    ELSE [(finding)-[:EXPLAINS]->(node)-[:ON_PLUG]->(plug) WHERE node.name IN fault.pins | plug]
  END AS plug
  RETURN plug, fault
  UNION ALL
  // All plugs' pins count, with faults or not.
  MATCH (aircraft)-[:HAS_REVISION]->()-[:HAS_PLUG]->(plug)
  RETURN plug, null AS fault
}
WITH plug.type AS plug_type, floor(plug.x_metres / $metres) * $metres AS zone_from_metres,
     count(DISTINCT fault) AS faults, collect(DISTINCT fault.cause) AS causes,
     collect(DISTINCT CASE WHEN fault IS NOT NULL THEN plug END) AS faulty,
     collect(DISTINCT plug) AS alike
WHERE faults > 0
UNWIND faulty AS plug
WITH plug_type, zone_from_metres, faults, causes, alike,
     count(DISTINCT plug.name) AS plugs, max(plug.revision) AS number
RETURN plug_type, zone_from_metres, faults, causes, plugs,
       toFloat(faults) / nullIf(COUNT {
         UNWIND alike AS plug MATCH (plug)<-[:ON_PLUG]-() WHERE plug.revision = number
       }, 0) AS faults_per_pin
ORDER BY faults_per_pin DESC, plug_type, zone_from_metres
