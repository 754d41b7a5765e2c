"""Plain data, light to import, shared by the engine and its clients."""
