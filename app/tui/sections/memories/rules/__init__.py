"""The Rules view."""
