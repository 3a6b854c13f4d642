"""What every classifier reads: scaled parameters, their context, and the conditions."""
