"""A rig's verdicts as a page to hand over."""
