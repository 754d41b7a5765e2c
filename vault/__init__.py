"""The engine. It knows nothing of terminals, sockets or MCP."""
