"""CEVAE-HGANN and its baselines."""
