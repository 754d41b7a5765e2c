"""The Retention section."""
