"""Fault diagnosis for aircraft wiring and rudder test rigs."""
