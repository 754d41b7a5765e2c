"""What is derived from the database to search it. All of it can be rebuilt."""
