"""The words that every Faultgraph package shares."""
