"""Designs: loading them, and the programs that prove them."""
