"""The encrypted database and its change log."""

LATEST_FORMAT = 4
"""The number of migrations, for clients, which never load them."""
