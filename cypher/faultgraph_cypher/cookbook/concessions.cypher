// What was conceded or deferred, on which wires and parts, and by whom.
// param $aircraft (text) : the aircraft's name
// param $wire (text) = null : one wire or part; all if null
// param $serial (text) = null : one airframe; all if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})
USING INDEX SEEK aircraft:Faultgraph(name)
CALL (aircraft) {
  WITH aircraft WHERE $wire IS NULL
  MATCH (aircraft)-[:HAS_AIRFRAME]->(airframe) WHERE $serial IS NULL OR airframe.serial = $serial
  WITH DISTINCT airframe
  MATCH (airframe)-[:HAS_DISPOSITION]->(made)
  RETURN airframe, made
  UNION
  MATCH (place:Faultgraph {name: $wire, aircraft: aircraft.name})
  USING INDEX SEEK place:Faultgraph(name)
  WITH DISTINCT place
  MATCH (place)<-[:AT]-(made:Disposition)<-[:HAS_DISPOSITION]-(airframe:Airframe)
  WHERE $serial IS NULL OR airframe.serial = $serial
  RETURN airframe, made
}
WITH airframe, made WHERE made.type IN ['concession', 'deferral']
RETURN airframe.serial AS serial, made.id AS event, made.type AS type,
       COLLECT { MATCH (made)-[:AT]->(at:Wire|Part) RETURN at.name ORDER BY at.name } AS wires,
       COLLECT { MATCH (made)-[:AT]->(at:TestNode) RETURN at.name ORDER BY at.name } AS pins,
       made.reference AS reference, made.reason AS reason, made.by AS by,
       made.recorded AS recorded, made.withdrawn AS withdrawn
ORDER BY recorded
