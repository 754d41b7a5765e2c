"""Finds damage, and rebuilds what is derived."""
