"""The tables and classes of test rigs."""
