"""Finding memories: `recall`, its modes and its ranking."""
