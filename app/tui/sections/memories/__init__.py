"""The Memories section."""
