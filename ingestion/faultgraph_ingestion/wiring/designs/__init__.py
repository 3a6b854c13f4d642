"""Designs: wire lists, net lists, hook-ups and harness files, into a topology."""
