"""Whether a reading passes, and whether an airframe is clear."""
