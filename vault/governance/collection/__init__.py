"""Garbage collection, and the limit on the vault's size."""
