"""Structured queries over a run graph, as it is or as it was."""
