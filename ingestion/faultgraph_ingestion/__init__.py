"""Users' files, and the simulators, into validated tables."""
