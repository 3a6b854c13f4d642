// What changed between two runs of one airframe: each node whose diagnosis differs.
// A node that only one of the runs tested shows as `untested` in the other.
// param $aircraft (text) : the aircraft's name
// param $before (text) : the earlier run's name
// param $after (text) : the later run's name
// param $serial (text) = null : the airframe, where several have runs of those names
MATCH (before:Faultgraph:TestRun {name: $before, aircraft: $aircraft})
USING INDEX SEEK before:Faultgraph(name)
MATCH (after:Faultgraph:TestRun {name: $after, aircraft: $aircraft})
USING INDEX SEEK after:Faultgraph(name)
WHERE coalesce(before.serial, '') = coalesce(after.serial, '')
  AND ($serial IS NULL OR before.serial = $serial)
  AND EXISTS { (before)-[:CURRENT_DIAGNOSIS]->() } AND EXISTS { (after)-[:CURRENT_DIAGNOSIS]->() }
UNWIND [before, after] AS run
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[verdict:DIAGNOSED]->(node)
WITH run.serial AS serial, node.name AS node, max(node.plug) AS plug, max(node.pin) AS pin,
     coalesce(max(CASE WHEN run = before THEN verdict.label END), 'untested') AS was,
     coalesce(max(CASE WHEN run = after THEN verdict.label END), 'untested') AS is_now
WHERE was <> is_now AND NOT (was IN ['Success', 'untested'] AND is_now IN ['Success', 'untested'])
RETURN serial, node, plug, pin, was, is_now
ORDER BY serial, node
