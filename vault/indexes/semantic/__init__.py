"""Keeps the vault's vectors in step with its memories, and with the model that the policy names."""
