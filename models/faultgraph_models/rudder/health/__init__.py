"""Healthy behaviour: a score for each run, and its limit. It needs no model library."""
