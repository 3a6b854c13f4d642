"""Training, scoring and choosing wiring models."""
