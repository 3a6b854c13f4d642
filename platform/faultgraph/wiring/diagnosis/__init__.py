"""From a stored run to its findings, and ways to look at them."""
