// The standing causes: what goes wrong more often than chance, and what is drifting.
// They are as last analysed. `faultgraph wiring patterns` analyses anew.
// param $aircraft (text) : the aircraft's name
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_PATTERN]->(p)
USING INDEX SEEK aircraft:Faultgraph(name)
RETURN p.rank AS rank, p.kind AS kind, p.where AS where, p.cause AS cause, p.observed AS observed,
       p.expected AS expected, p.chance AS chance, p.since AS since, p.until AS until,
       p.action AS action
ORDER BY rank
