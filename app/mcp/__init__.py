"""The MCP server, and the tools that it shares with `lockleaf call`."""
