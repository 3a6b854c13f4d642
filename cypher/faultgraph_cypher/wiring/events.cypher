// name: record
MATCH (aircraft)-[:HAS_AIRFRAME]->(airframe:Faultgraph {key: $airframe})
CALL (aircraft) { AS_AIRCRAFT }
RETURN stored AS aircraft, airframe.serial AS serial,
       head([(airframe)-[:BUILT_TO]->(revision) | revision.number]) AS built_to,
       [(airframe)-[:HAS_FAULT]->(fault) | [fault.id, fault.anchors]] AS named,
       COLLECT {
         MATCH (airframe)-[:HAS_TEST]->(run)
         OPTIONAL MATCH (run)-[:CURRENT_DIAGNOSIS]->(diagnosis) WHERE NOT $in_outline
         RETURN run {
           .*, date: CASE WHEN run.dated THEN run.date END, overruled: null,
           diagnosed: diagnosis IS NOT NULL,
           findings: [(diagnosis)-[:FOUND]->(finding) |
                       finding {.*, places: [(finding)-[:AT]->(place) | place.key]}],
           follows: [(run)-[:RETEST_OF|FOLLOWS]->(earlier) | earlier.key],
           replaced: [(run)-[:REPLACED]->(former) | properties(former)],
           labels: [(run)-[given:LABELLED WHERE given.label IN $real]->(node) |
                     [node.name, given.label]]
         }
       } AS runs,
       COLLECT {
         MATCH (airframe)-[:HAS_TEST*0..1]->(holder)
         MATCH (holder)-[:HAS_CONFIRMATION|HAD_CONFIRMATION|HAS_WITHDRAWAL|HAS_CHANGE|HAS_DISPOSITION|HAS_UNREAD_LOG|HAS_WORK]->(entry)
         RETURN entry {
           .*, label: [label IN labels(entry) WHERE label <> 'Faultgraph'][0],
           nodes: [(entry)-[:COVERS]->(node) | node.name]
         }
       } + [(aircraft)-[:HAS_EVENT]->(entry) |
            entry {.*, label: [label IN labels(entry) WHERE label <> 'Faultgraph'][0]}] AS entries

// name: confirm
MATCH (:Faultgraph {key: $airframe})-[:HAS_TEST]->(run)-[:OF_REVISION]->(revision)
WHERE run.id = $said.test OR EXISTS { (run)-[:REPLACED]->({id: $said.test}) }
CREATE (run)-[:HAS_CONFIRMATION]->(said:Faultgraph:Confirmation)
SET said = $said, said.key = 'confirmation/' + $said.id + '/' + $said.test
WITH run, revision, said
CALL (revision, said) {
  UNWIND $nodes AS name
  MATCH (node:Faultgraph {key: revision.key + '/node/' + name})
  CREATE (said)-[:COVERS]->(node)
}
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->({rank: $rank})-[:AT]->(place)
CREATE (said)-[:AT]->(place)

// name: holders
// The runs and airframes on which an event hangs.
MATCH (:Faultgraph {key: $aircraft})-[:HAS_RUN|HAS_AIRFRAME]->(holder)
WHERE holder.id = $event OR EXISTS {
  (holder)-[:REPLACED|HAS_CONFIRMATION|HAD_CONFIRMATION|HAS_WITHDRAWAL|HAS_DISPOSITION|HAS_UNREAD_LOG|HAS_WORK]->({id: $event})
}
OPTIONAL MATCH (holder)-[:HAS_DISPOSITION]->({id: $event})-[:OF_RUN]->(run)
RETURN coalesce(run, holder).key AS holder, coalesce(holder.airframe, holder.key) AS airframe

// name: Withdrawal
MATCH (holder:Faultgraph {key: $holder})
CREATE (holder)-[:HAS_WITHDRAWAL]->(it:Faultgraph:Withdrawal)
SET it = $entry, it.key = 'withdrawal/' + $entry.id + '/' + coalesce(holder.id, '')

// name: Change
// One that is about a stored run goes with it, when that is moved.
MATCH (holder:Faultgraph {key: $holder})
MATCH (airframe:Faultgraph {key: coalesce(holder.airframe, holder.key)})
CREATE (airframe)-[:HAS_CHANGE]->(it:Faultgraph:Change)
SET it = $entry, it.key = 'change/' + $entry.id
WITH holder, airframe, it WHERE holder <> airframe
CREATE (it)-[:OF_RUN]->(holder)

// name: Disposition
// A concession goes with the run that it is about, when that is moved.
MATCH (holder:Faultgraph {key: $holder})
MATCH (airframe:Faultgraph {key: coalesce(holder.airframe, holder.key)})
CREATE (airframe)-[:HAS_DISPOSITION]->(it:Faultgraph:Disposition)
SET it = $entry, it.key = 'disposition/' + $entry.id
FOREACH (_ IN CASE WHEN holder <> airframe THEN [1] ELSE [] END | CREATE (it)-[:OF_RUN]->(holder))
WITH airframe, it WHERE it.signs IS NOT NULL
MATCH (airframe)-[:HAS_TEST*0..1]->(holder)
MATCH (holder)-[:HAS_TEST|HAS_CONFIRMATION|HAD_CONFIRMATION|HAS_WITHDRAWAL|HAS_CHANGE|HAS_DISPOSITION|HAS_UNREAD_LOG|HAS_WORK]->(event)
WHERE event.id IN it.signs
WITH DISTINCT it, event
CREATE (it)-[:RESTS_ON]->(event)

// name: Work
MATCH (holder:Faultgraph {key: $holder})
CREATE (holder)-[:HAS_WORK]->(it:Faultgraph:Work)
SET it = $entry, it.key = 'work/' + $entry.id

// name: RequirementChange
MATCH (holder:Faultgraph {key: $holder})
CREATE (holder)-[:HAS_EVENT]->(it:Faultgraph:RequirementChange)
SET it = $entry, it.key = 'requirement/' + $entry.id

// name: Acknowledgement
MATCH (holder:Faultgraph {key: $holder})
CREATE (holder)-[:HAS_EVENT]->(it:Faultgraph:Acknowledgement)
SET it = $entry, it.key = 'acknowledgement/' + $entry.id

// name: unacknowledged
MATCH (aircraft:Aircraft&Faultgraph)-[:HAS_EVENT]->(event:LostWrites|Acknowledgement)
WITH aircraft, event ORDER BY event.recorded
WITH aircraft, last(collect(event)) AS latest WHERE latest:LostWrites
RETURN collect(aircraft.name)

// name: lapse
UNWIND $lapses AS lapse
MATCH (release:Faultgraph {key: 'disposition/' + lapse[0]})
SET release.lapsed = true, release.lapsed_by = lapse[1]

// name: kept
MATCH (:Faultgraph {key: 'disposition/' + $release})-[:HAS_PACKED]->(packed)
RETURN packed[$table]

// name: UnreadLog
MATCH (holder:Faultgraph {key: $holder})
CREATE (holder)-[:HAS_UNREAD_LOG]->(it:Faultgraph:UnreadLog)
SET it = $entry, it.key = 'unread/' + $entry.id
