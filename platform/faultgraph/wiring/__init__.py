"""Wiring workflows."""
