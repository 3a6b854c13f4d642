"""The pages of test rigs."""
