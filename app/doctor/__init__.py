"""Checks of the set-up. Each only looks, and says how to mend what it finds."""
