"""Countdowns as the reviewer sees and overrides them, the archive, and expiry."""
