"""Rig descriptions and recordings, read or simulated."""
