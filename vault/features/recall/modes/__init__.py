"""The ways in which recall finds a memory. `ranking` merges them."""
