"""The terminal app: a thin client of the keeper, as the reviewer."""
