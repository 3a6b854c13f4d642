"""Simulated aircraft, and simulated test runs of any topology."""
