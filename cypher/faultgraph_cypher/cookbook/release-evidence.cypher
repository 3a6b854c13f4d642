// What was known when an airframe was released: the runs and events that each release rests on.
// param $aircraft (text) : the aircraft's name
// param $serial (text) : the airframe
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_AIRFRAME]->(airframe {serial: $serial})
USING INDEX SEEK aircraft:Faultgraph(name)
WITH DISTINCT airframe
MATCH (airframe)-[:HAS_DISPOSITION]->(release {type: 'release'})
OPTIONAL MATCH (release)-[:RESTS_ON]->(event)
RETURN release.id AS release, release.by AS released_by, release.recorded AS released,
       release.lapsed AS lapsed, event.id AS event,
       CASE WHEN event:TestRun|ReplacedRun THEN 'test' WHEN event:Confirmation THEN 'confirmation'
            WHEN event:Withdrawal THEN 'withdrawal' WHEN event:UnreadLog THEN 'unread log'
            WHEN event:Work THEN 'work'
            ELSE coalesce(event.type, event.kind) END AS type,
       coalesce(event.name, event.repair, event.what, event.cause, event.file, event.withdraws) AS what,
       event.reference AS reference, event.by AS by,
       coalesce(event.tested_from, event.recorded, event.received) AS when
ORDER BY released, when
