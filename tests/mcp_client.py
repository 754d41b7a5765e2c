"""Drives the installed `lockleaf mcp` through the official SDK's client.

async with mcp_agent(vault.home, cwd=project, name="coder") as agent:
    stored = await agent.do("remember", text="...")
    assert (await agent.failure("recall", limit=0)).startswith("invalid: ")
"""

import json
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters, types

from tests.support import LOCKLEAF


class McpAgent:
    def __init__(self, client):
        self.client = client

    async def do(self, tool, /, **arguments):
        """The JSON reply of a call that must succeed."""
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return json.loads(result.content[0].text)

    async def failure(self, tool, /, **arguments):
        """The `code: message` of a call that must fail."""
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    async def remember(self, text, **arguments):
        return (await self.do("remember", text=text, **arguments))["id"]

    async def texts(self, query=None, **arguments):
        return [result["text"] for result in (await self.do("recall", query=query, **arguments))["results"]]


@asynccontextmanager
async def mcp_agent(home, *flags, cwd, name="coder", env=None, mode="legacy", roots=None):
    """`mode="auto"` speaks the newest protocol. `roots` is a list of folders, read at each request."""

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri()) for folder in roots])

    server = StdioServerParameters(
        command=LOCKLEAF,
        args=["mcp", *map(str, flags)],
        cwd=cwd,
        env={"LOCKLEAF_HOME": str(home.root), "LOCKLEAF_NOTIFY": "off", **(env or {})},
    )
    async with Client(
        server,
        mode=mode,
        client_info=types.Implementation(name=name, version="1"),
        list_roots_callback=None if roots is None else list_roots,
        read_timeout_seconds=120,
    ) as client:
        yield McpAgent(client)
