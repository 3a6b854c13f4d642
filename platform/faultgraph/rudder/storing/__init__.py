"""Describing a rig, storing its runs, and what people say of them."""
