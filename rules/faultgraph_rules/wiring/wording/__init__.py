"""A record's state in words and rows. Nothing here decides."""
