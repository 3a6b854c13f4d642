// What an airframe owes now: its verdict, with a row for each open fault.
// An airframe with no open fault has one row, so that `incomplete` is never missed.
// param $aircraft (text) : the aircraft's name
// param $serial (text) = null : one airframe; all if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_AIRFRAME]->(airframe)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE airframe.verdict IS NOT NULL AND ($serial IS NULL OR airframe.serial = $serial)
OPTIONAL MATCH (airframe)-[:HAS_FAULT]->(fault) WHERE NOT fault.state IN ['cleared', 'deferred']
WITH airframe, fault ORDER BY airframe.serial, airframe.runs[0], fault.order
RETURN airframe.serial AS serial, airframe.verdict AS verdict, fault.id AS fault,
       fault.cause AS cause, fault.real AS real, fault.where AS where, fault.state AS state,
       fault.why AS why, coalesce(fault.run, airframe.runs[-1]) AS run,
       airframe.inconclusive AS inconclusive_pins, airframe.untested AS untested_pins
