"""Diagnosing runs, following units, and giving verdicts."""
