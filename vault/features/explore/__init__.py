"""Bounded views of the graph, for drawing. None costs more in a larger vault or at a larger hub."""
