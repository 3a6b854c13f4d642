"""Whether a rig's run is healthy."""
