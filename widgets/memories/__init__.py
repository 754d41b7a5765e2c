"""Lists of memories, and one memory in full."""
