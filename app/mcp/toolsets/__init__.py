"""One module per tool set, each with `TOOLS` and `INSTRUCTIONS`. `server_memory.py` is `server-memory`."""
