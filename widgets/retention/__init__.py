"""Countdowns, the archive and garbage collection."""
