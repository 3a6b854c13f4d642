"""Training, evaluating and choosing a rig's models."""
