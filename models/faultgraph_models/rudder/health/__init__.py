"""The evidence that a rig is healthy, and that a named fault is like its examples."""
