// How long each real fault waited for its repair, and for the retest that cleared it.
// The hours are from its first failing test. One that is still open counts up to now.
// param $aircraft (text) : the aircraft's name
// param $serial (text) = null : one airframe; all if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_AIRFRAME]->(airframe)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE $serial IS NULL OR airframe.serial = $serial
WITH DISTINCT airframe
MATCH (airframe)-[:HAS_FAULT]->(fault {real: true})
WITH airframe, fault, [time IN [fault.repaired, fault.cleared, datetime()] |
       round(duration.inSeconds(fault.opened, time).seconds / 3600.0, 2)] AS hours
RETURN airframe.serial AS serial, fault.id AS fault, fault.cause AS cause, fault.where AS where,
       fault.state AS state, fault.repair AS repair, fault.opened AS opened,
       fault.repaired AS repaired, fault.cleared AS cleared,
       hours[0] AS hours_to_repair, hours[1] AS hours_to_clear,
       CASE WHEN fault.state <> 'cleared' THEN hours[2] END AS hours_waiting
ORDER BY opened, serial, where
