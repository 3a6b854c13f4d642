"""An airframe's record: its events, and the rules that turn them into a verdict."""
