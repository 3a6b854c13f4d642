"""The tables, classes and rules of wiring tests."""
