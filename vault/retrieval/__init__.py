"""Finding memories. Every index here is derived from the database."""
