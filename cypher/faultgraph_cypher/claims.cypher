// name: claim
// The first SET takes the node's lock, so that what is then read is the latest.
MERGE (claim:Faultgraph {key: 'claim/' + $run})
SET claim:Claim, claim.asked = datetime()
WITH claim, claim.worker IS NULL OR claim.worker = $worker OR claim.expires < datetime() AS free
FOREACH (_ IN CASE WHEN free THEN [1] ELSE [] END |
  SET claim.worker = $worker, claim.expires = datetime() + duration({seconds: $seconds}))
RETURN free

// name: release
MATCH (claim:Faultgraph {key: 'claim/' + $run})
WHERE claim.worker = $worker
DELETE claim
