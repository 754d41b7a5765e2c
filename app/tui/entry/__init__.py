"""The screens before the vault is open."""
