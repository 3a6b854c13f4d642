"""Aircraft, test runs and their diagnoses in Neo4j."""
