// Pairs of plugs that have real faults on the same airframes.
// One fault at both, as on the two ends of a wire, isn't enough: it takes two.
// `by_chance` is how many airframes would have both if the two had nothing to do with each other.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest airframes worth listing
// param $top (integer) = 100 : the most pairs to list
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})
USING INDEX SEEK aircraft:Faultgraph(name)
WITH aircraft, COUNT { (aircraft)-[:HAS_AIRFRAME]->(it) WHERE it.runs <> [] } AS tested
MATCH (aircraft)-[:HAS_AIRFRAME]->(airframe)-[:HAS_FAULT]->(fault {real: true})
MATCH (fault)-[:AT]->()-[:ON_PLUG*0..1]->(plug:Plug)
WITH tested, airframe, plug.name AS plug, collect(DISTINCT fault.id) AS faults
WITH tested, plug, collect([airframe, faults]) AS failing
UNWIND failing AS one
WITH tested, one[0] AS airframe, collect({name: plug, faults: one[1], on: size(failing)}) AS plugs
ORDER BY airframe.serial
UNWIND plugs AS a
UNWIND [b IN plugs WHERE a.name < b.name AND (size(a.faults) > 1 OR a.faults <> b.faults)] AS b
WITH a.name AS plug, b.name AS other, toFloat(a.on * b.on) / tested AS by_chance,
     count(airframe) AS airframes, collect(airframe.serial) AS serials
WHERE airframes >= $times
RETURN plug, other, airframes, round(by_chance, 2) AS by_chance, serials
ORDER BY airframes - by_chance DESC, plug, other
LIMIT $top
