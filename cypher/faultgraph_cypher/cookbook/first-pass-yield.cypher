// The share of airframes that passed each kind of test at the first attempt.
// `wiring_yield` forgives set-up faults. An airframe that is `incomplete` isn't counted.
// param $aircraft (text) : the aircraft's name
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_AIRFRAME]->(airframe)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE airframe.verdict IN ['clear', 'open']
WITH count(airframe) AS airframes, count(CASE WHEN airframe.first_pass THEN 1 END) AS first_pass,
     count(CASE WHEN airframe.first_pass_wiring THEN 1 END) AS sound_wiring
RETURN airframes, first_pass, toFloat(first_pass) / nullIf(airframes, 0) AS first_pass_yield,
       toFloat(sound_wiring) / nullIf(airframes, 0) AS wiring_yield
