"""Registering Lockleaf in MCP clients' own settings. None of it needs a vault or a terminal."""
