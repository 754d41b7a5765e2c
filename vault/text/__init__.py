"""Pure functions of text. Nothing here knows of the database."""
