// Time lost to set-up faults, by place: from the test that one spoilt to the retest that ended it.
// Faults that were open together each count in full, and a run with no time counts from midnight.
// param $aircraft (text) : the aircraft's name
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_AIRFRAME]->(airframe)
USING INDEX SEEK aircraft:Faultgraph(name)
MATCH (airframe)-[:HAS_FAULT]->(fault) WHERE fault.diagnosis IN ['Fault1', 'Fault2']
RETURN fault.cause AS cause, fault.where AS where, count(*) AS airframes,
       count(CASE WHEN fault.state <> 'cleared' THEN 1 END) AS still_open,
       round(sum(fault.hours_open), 2) AS hours
ORDER BY hours DESC, airframes DESC, where
