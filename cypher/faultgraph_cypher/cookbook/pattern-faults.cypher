// Each pattern's faults, with their airframes.
// param $aircraft (text) : the aircraft's name
// param $pattern (integer) = null : one pattern's rank; all if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_PATTERN]->(pattern)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE $pattern IS NULL OR pattern.rank = $pattern
MATCH (pattern)<-[:IN_PATTERN]-(fault)
RETURN pattern.rank AS pattern, pattern.kind AS kind, fault.serial AS serial, fault.id AS fault,
       fault.cause AS cause, fault.where AS where, fault.state AS state
ORDER BY pattern, serial, where
