// Real faults that come more often than chance, by their pattern: suspect a tool or a drawing.
// param $aircraft (text) : the aircraft's name
// param $times (integer) = 2 : the fewest serials worth listing
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_PATTERN]->(pattern)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (pattern)<-[:IN_PATTERN]-(fault {real: true})
WITH pattern, fault ORDER BY fault.serial
WITH pattern, collect(fault) AS faults, collect(DISTINCT fault.serial) AS serials
WHERE size(serials) >= $times
RETURN pattern.where AS where, pattern.cause AS cause, serials,
       [fault IN faults WHERE fault.state <> 'cleared' | fault.serial] AS open_on,
       reduce(pins = faults[-1].pins[0], pin IN faults[-1].pins[1..] | pins + ', ' + pin) AS pins,
       pattern.kind AS kind
ORDER BY pattern.rank
