// Every confirmation and repair, with who recorded it, when and why. Withdrawn ones too.
// param $aircraft (text) : the aircraft's name
// param $serial (text) = null : one airframe; all if null
// param $by (text) = null : one person; all if null
MATCH (aircraft:Faultgraph:Aircraft {name: $aircraft})-[:HAS_RUN]->(run)
USING INDEX SEEK aircraft:Faultgraph(name)
WHERE $serial IS NULL OR run.serial = $serial
MATCH (run)-[link:HAS_CONFIRMATION|HAD_CONFIRMATION]->(said) WHERE $by IS NULL OR said.by = $by
RETURN said.recorded AS recorded, said.by AS by, run.serial AS serial, run.name AS run,
       said.id AS event, said.where AS where, said.cause AS cause, said.repair AS repair,
       said.reason AS reason, said.note AS note, type(link) = 'HAS_CONFIRMATION' AS in_force,
       said.withdrawn AS withdrawn
ORDER BY recorded, run
