"""Test runs, from testers' logs into the graph."""
