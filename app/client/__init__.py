"""How to talk to the keeper, as an agent or as the reviewer."""
