// name: read
MATCH (settings:Faultgraph {key: 'settings'}) RETURN settings.time_zone

// name: store
MERGE (settings:Faultgraph {key: 'settings'})
SET settings:Settings, settings.time_zone = $name
