"""Reads plain text: its terms, and the times that it names. Nothing here knows of the database."""
