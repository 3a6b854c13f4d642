// Wires whose resistance rises from run to run while they still pass.
// Each airframe is followed by itself, over its latest readings of the wire. Across airframes,
// `patterns` lists drift, and `marginal-wires` poor crimps.
// param $aircraft (text) : the aircraft's name
// param $serial (text) = null : one airframe; all if null
// param $runs (integer) = 3 : how many readings in a row must rise
// param $percent (number) = 20 : the least rise over those readings
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE NOT run.withdrawn AND ($serial IS NULL OR run.serial = $serial)
WITH run ORDER BY run.date, run.time, run.stored
WITH run.serial AS serial, collect(run) AS runs WHERE size(runs) >= $runs
CALL (runs) {
  UNWIND runs AS run
  MATCH (run)-[reading:MEASURED {kind: 'continuity'}]->(node)
  // A from-to reading stands at both ends, and one is enough.
  WHERE coalesce(reading.end, 'from') = 'from'
  WITH node.name AS node, node.plug AS plug, node.pin AS pin, reading.other AS far_end,
       collect(reading)[-$runs..] AS latest
  WHERE size(latest) = $runs
    AND all(r IN latest WHERE r.result = 'pass' AND r.qualifier = '=')
    AND all(i IN range(1, $runs - 1) WHERE latest[i].ohms > latest[i - 1].ohms)
    AND latest[-1].ohms >= latest[0].ohms * (1 + $percent / 100.0)
  RETURN node, plug, pin, far_end, [r IN latest | r.ohms] AS ohms, latest[-1].max_ohms AS max_ohms
}
RETURN serial, node, plug, pin, far_end, ohms, max_ohms
ORDER BY ohms[-1] / max_ohms DESC, serial, node
