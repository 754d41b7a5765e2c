"""The programs around the vault: keeper, MCP server, command line and terminal app."""
