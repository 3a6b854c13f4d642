"""Testers' logs, into the readings of a run."""
