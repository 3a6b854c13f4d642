"""Rudder workflows."""
