"""Text to vectors: the model's files, and the embedder that runs it."""
