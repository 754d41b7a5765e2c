"""Past sessions of coding clients: evidence that is stored, searched and read apart from memories."""
