"""Work on the vault as a whole. Only this floor is handed the everyday key."""
