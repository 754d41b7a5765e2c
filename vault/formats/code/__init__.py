"""Reads source code into a graph. It runs in the client, and knows nothing of the engine."""
