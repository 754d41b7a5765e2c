"""Textual widgets: given data, they draw it and post messages."""
