"""Run graphs and their findings."""
