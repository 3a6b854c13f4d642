"""Statistics over the airframes of one design. docs/fleet.md gives the method."""
