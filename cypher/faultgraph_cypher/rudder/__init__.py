"""Rigs, recordings and their diagnoses in Neo4j."""
