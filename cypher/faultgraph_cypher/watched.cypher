// name: taken
MATCH (:Faultgraph {key: $owner})-[:HAS_WATCHED]->(log {out: $out})
RETURN collect([log.file, log.sha256])

// name: mark_taken
MATCH (owner:Faultgraph {key: $owner})
MERGE (log:Faultgraph {key: $key})
SET log:WatchedLog, log.out = $out, log.file = $file, log.sha256 = $sha256
MERGE (owner)-[:HAS_WATCHED]->(log)
