"""Moving a vault to new keys: a whole copy is made beside it, and one write of the header adopts that."""
