// name: concessions
MATCH (airframe:Airframe:Faultgraph)-[:HAS_TEST]->(run)-[before:HAS_DISPOSITION]->(concession)
CREATE (airframe)-[:HAS_DISPOSITION]->(concession)-[:OF_RUN]->(run)
DELETE before

// name: releases
// One that stood stays released, whatever later rules ask.
MATCH (aircraft:Aircraft:Faultgraph)-[:HAS_AIRFRAME]->(airframe)
MATCH (airframe)-[:HAS_DISPOSITION]->(release {type: 'release'}) WHERE release.signs IS NULL
WITH aircraft, airframe, release, coalesce(airframe.released, '') CONTAINS release.id AS stands
WITH aircraft, airframe, release, stands, COLLECT {
  MATCH (airframe)-[:HAS_TEST*0..1]->(holder)
  MATCH (holder)-[:HAS_TEST|REPLACED|HAS_CONFIRMATION|HAD_CONFIRMATION|HAS_WITHDRAWAL|HAS_CHANGE|HAS_DISPOSITION|HAS_UNREAD_LOG]->(event)
  WHERE coalesce(event.type, '') <> 'release'
    AND (stands OR coalesce(event.recorded, event.stored, event.received) <= release.recorded)
  RETURN DISTINCT event
} AS events
SET release.signs = [event IN events | event.id],
    release.requirements = '{"shorts": false, "stated": false, "volts": '
      + coalesce(aircraft.required_volts, '{}') + ', "kinds": ['
      + substring(reduce(text = '', kind IN coalesce(aircraft.required, []) |
                         text + ', "' + kind + '"'), 2) + ']}',
    release.verdict = CASE WHEN release.what = 'Released' THEN 'clear' ELSE 'incomplete' END,
    release.lapsed = NOT stands, release.lapsed_by = CASE WHEN NOT stands THEN 'unknown' END
FOREACH (_ IN CASE WHEN stands THEN [1] ELSE [] END | SET airframe.release = release.id)
FOREACH (event IN events | CREATE (release)-[:RESTS_ON]->(event))

// name: verdicts
MATCH (airframe:Airframe:Faultgraph)-[:HAS_DISPOSITION]->(release) WHERE release.id = airframe.release
SET airframe.verdict = release.verdict
