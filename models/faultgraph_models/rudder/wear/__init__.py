"""Following a unit over its runs: what is wearing, and how long it will last."""
