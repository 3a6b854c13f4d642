"""Unattended work, for wiring and rigs: each file that lands in a folder gets its verdict."""
