"""What follows from a design alone."""
