"""Holding runs out, and scoring models on them."""
