// name: required
MATCH (aircraft:Faultgraph {key: $key})
RETURN [coalesce(aircraft.required, []), coalesce(aircraft.required_volts, '{}')]

// name: require
MATCH (aircraft:Faultgraph {key: $key})
SET aircraft.required = $kinds, aircraft.required_volts = $volts
