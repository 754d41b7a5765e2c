"""Runs: how their graphs are kept apart, listed, and ended."""
