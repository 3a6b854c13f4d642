"""The pages of wiring tests."""
