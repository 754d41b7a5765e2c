"""The vault's state in figures, for `status` and the app's overview."""
