"""Stores the memories that a client has read from files."""
