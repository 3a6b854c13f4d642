"""A model as bytes: its arrays in safetensors and the rest as JSON, so loading runs no code."""
