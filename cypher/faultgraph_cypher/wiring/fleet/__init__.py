"""What the statistics over a fleet read from the graph, and what they store in it."""
