// name: take_turns
// Not the store's lock, which a training or a backup holds for longer than a lease.
MERGE (turn:Faultgraph {key: 'claims'})
SET turn:Claim, turn.asked = datetime()

// name: claim
MERGE (claim:Faultgraph {key: 'claim/' + $run})
SET claim:Claim
WITH claim, claim.worker IS NULL OR claim.worker = $worker OR claim.expires < datetime() AS free
FOREACH (_ IN CASE WHEN free THEN [1] ELSE [] END |
  SET claim.worker = $worker, claim.expires = datetime() + duration({seconds: $seconds}))
RETURN free

// name: release
MATCH (claim:Faultgraph {key: 'claim/' + $run})
WHERE claim.worker = $worker
DELETE claim
