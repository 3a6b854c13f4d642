"""All that speaks to Neo4j."""
