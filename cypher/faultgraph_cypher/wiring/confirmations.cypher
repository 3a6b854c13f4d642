// name: read
MATCH (run:Faultgraph {key: $run})-[:HAS_CONFIRMATION]->(c)
RETURN run.key AS run_key, [(c)-[:COVERS]->(node) | node.name] AS nodes, c.where AS where,
       c.cause AS cause, c.repair AS repair, c.repaired_on AS repaired_on,
       c.repair_recorded AS repair_recorded, c.note AS note, c.recorded AS recorded
ORDER BY recorded

// name: store
MATCH (run:Faultgraph {key: $run})
OPTIONAL MATCH (run)-[inForce:HAS_CONFIRMATION]->(earlier {subject: $subject})
WITH run, inForce, earlier, nullIf(coalesce($repair, earlier.repair), '') AS repair,
     COUNT { (run)-[:HAS_CONFIRMATION|HAD_CONFIRMATION]->() } AS count
CREATE (run)-[:HAS_CONFIRMATION]->(confirmation:Faultgraph:Confirmation {
  key: 'confirmation/' + $run + '/' + toString(count + 1), subject: $subject,
  where: $where, cause: $cause, note: nullIf(coalesce($note, earlier.note), ''),
  recorded: datetime(), repair: repair,
  repaired_on: CASE WHEN $repair IS NULL THEN coalesce($repaired_on, earlier.repaired_on)
                    ELSE $repaired_on END,
  repair_recorded: CASE WHEN repair IS NULL THEN null
                        WHEN $repair IS NULL THEN earlier.repair_recorded ELSE datetime() END
})
FOREACH (_ IN CASE WHEN earlier IS NULL THEN [] ELSE [1] END |
  CREATE (run)-[:HAD_CONFIRMATION]->(earlier)
  DELETE inForce)
WITH run, confirmation
CALL {
  WITH confirmation
  UNWIND $nodes AS name
  MATCH (node:Faultgraph {key: $revision + '/node/' + name})
  CREATE (confirmation)-[:COVERS]->(node)
}
MATCH (run)-[:CURRENT_DIAGNOSIS]->()-[:FOUND]->({rank: $rank})-[:AT]->(place)
CREATE (confirmation)-[:AT]->(place)
