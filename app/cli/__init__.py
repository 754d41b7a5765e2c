"""The `lockleaf` command."""
