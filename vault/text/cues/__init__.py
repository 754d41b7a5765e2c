"""Reads what kind of statement a memory makes: a preference, a blocker, a definition."""
