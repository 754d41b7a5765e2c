"""`--replies brief`: short listings, and replies as text for a model to read."""
