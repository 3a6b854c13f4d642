// Real faults that recur on the same pins of several serials: suspect a tool or a drawing.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest serials worth listing
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_AIRFRAME]->(airframe)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (airframe)-[:HAS_FAULT]->(fault {real: true}) WHERE fault.serial IS NOT NULL
WITH fault ORDER BY fault.serial
WITH fault.name AS pins, collect(fault) AS faults, collect(DISTINCT fault.serial) AS serials
WHERE size(serials) >= $times
RETURN faults[-1].where AS where, faults[-1].cause AS cause, serials,
       [fault IN faults WHERE fault.state <> 'cleared' | fault.serial] AS open_on, pins
ORDER BY size(serials) DESC, where
