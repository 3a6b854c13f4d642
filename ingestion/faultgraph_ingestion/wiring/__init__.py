"""Harness topologies and test runs, read or simulated."""
