"""What surrounds every section."""
