"""The heterogeneous graph attention network."""
