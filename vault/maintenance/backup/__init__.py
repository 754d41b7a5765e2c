"""Backups: their file, taking them, and putting one back."""
