"""Stores what a client has read from files: imported memories, and the graph of a codebase."""
