"""WireViz projects, read by its syntax document."""
