"""The encrypted database and its change log."""
