"""Gives content its level, and seals what is secret."""
