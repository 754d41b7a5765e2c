"""The Findings section."""
