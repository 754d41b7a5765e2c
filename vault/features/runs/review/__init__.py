"""What the reviewer sees of run graphs, a page at a time."""
