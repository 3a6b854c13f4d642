// The wires and parts that keep failing, over all serials and revisions.
// `tied` counts the faults that may be at another place instead.
// param $aircraft (text) : the aircraft's name
// param $wire (text) = null : one wire or part; all if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_REVISION]->(revision)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (revision)-[:HAS_WIRE|HAS_PART]->(place) WHERE $wire IS NULL OR place.name = $wire
// DISTINCT makes the search go on from the wire, and not from all faults.
WITH DISTINCT place
MATCH (place)<-[at:AT]-(fault:Fault {real: true})
WITH place, at, fault ORDER BY fault.serial, fault.opened
RETURN place.name AS wire, coalesce(place.kind, 'wire') AS kind, count(fault) AS faults,
       count(CASE WHEN at.tied THEN 1 END) AS tied,
       count(CASE WHEN fault.state <> 'cleared' THEN 1 END) AS open,
       collect(DISTINCT fault.serial) AS serials, collect(DISTINCT fault.cause) AS causes,
       collect(DISTINCT fault.repair) AS repairs
ORDER BY faults DESC, tied, wire
