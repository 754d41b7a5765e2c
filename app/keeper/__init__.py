"""The one process that opens the vault, and how to talk to it."""
