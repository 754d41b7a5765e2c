"""Groups of memories that belong together. They are kept in memory only, as keys without any text."""
