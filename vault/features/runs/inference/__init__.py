"""Rules that derive edges and findings."""
