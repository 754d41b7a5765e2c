"""The ways in: keeper, MCP server, command line and terminal app."""
