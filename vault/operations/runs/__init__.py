"""The operations on runs and their graphs of findings."""
