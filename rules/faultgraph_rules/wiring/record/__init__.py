"""From an airframe's events to its verdict. Start with `state.assess`."""
