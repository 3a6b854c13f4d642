"""A cause in a technician's words: where it is, what to do, and why."""
