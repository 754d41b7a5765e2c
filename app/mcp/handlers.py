"""Answers one MCP client.

Calls reach the keeper in the order received. One that may wait for a person starts in its turn, on a line
of its own, which is closed as soon as nobody is left to read the answer.
"""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext

from app.mcp.briefing import BriefingHandlers
from app.mcp.keeper_connection import KeeperConnection, input_closed_error
from app.mcp.listing import Listing
from app.mcp.pipes import Pipes
from app.mcp.project import ProjectFinder
from app.mcp.quirks import listed_for, meant_for_tool
from app.mcp.roots import Roots
from app.mcp.stdio import Stdio
from app.mcp.tools import Tool, ToolUse, unknown_tool
from vault.errors import VaultError
from vault.home import Home
from vault.model.caller import Checkout, Identity
from vault.model.claims import folder_claim
from vault.model.zones import own_zone
from vault.operations.status import SPACES

_LONGEST_NAME = 200
_STAY = ToolUse(SPACES, {}, waits=False, read_only=True)
"""Opens the lasting line, by which the keeper knows that this server is still there between two waits."""


class Handlers:
    def __init__(
        self, home: Home, tools: Sequence[Tool], agent: str | None, projects: ProjectFinder, run: str | None
    ) -> None:
        self._home = home
        self._tools = {tool.name: tool for tool in tools}
        self._agent = agent
        self._run = run
        self._projects = projects
        self._roots = Roots(projects)
        self._identity: Identity | None = None
        self._turn = asyncio.Lock()
        self._keeper = KeeperConnection(home)
        self._waiting: set[KeeperConnection] = set()
        self._input_closed = False

    async def serve(self, listing: Listing, pipes: Pipes) -> None:
        briefing = self._tools.get("briefing")
        server: Server[Any] = Server(
            listing.server["name"],
            version=listing.server["version"],
            instructions=listing.instructions,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            **BriefingHandlers(briefing, self._roots, self._ask_keeper).handlers() if briefing else {},
        )
        # The SDK's default middleware is its telemetry.
        server.middleware.clear()
        for method in ("notifications/initialized", "notifications/roots/list_changed"):
            server.add_notification_handler(method, types.NotificationParams, self._roots.refresh)
        try:
            await Stdio(pipes, on_input_closed=self._stop_waiting).run(server)
        finally:
            self._keeper.close()

    async def _list_tools(self, context: ServerRequestContext, _: object) -> types.ListToolsResult:
        tools = listed_for(_client_name(context), [tool.listing() for tool in self._tools.values()])
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in tools])

    async def _call_tool(
        self, context: ServerRequestContext, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        tool = self._tools.get(call.name)
        try:
            if tool is None:
                raise unknown_tool(self._tools)
            if question := self._roots.question(context, call):
                return question
            use = tool.use(meant_for_tool(call.arguments or {}))
            rendered = tool.render(await self._ask_keeper(context, use))
        except VaultError as error:
            text = tool.explain(error) if tool else str(error)
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        result = types.CallToolResult(content=[types.TextContent(text=rendered.text)])
        if rendered.aside:
            result.content.append(types.TextContent(text=rendered.aside))
        if rendered.structured is not None:
            result.structured_content = rendered.structured
        return result

    async def _ask_keeper(self, context: ServerRequestContext, use: ToolUse) -> Any:
        async with self._turn:
            await self._roots.settled()
            folder = self._projects.folder()
            identity = self._identify(context, folder)
            use = use.from_folder(folder)
            reply = self._keeper.submit(identity, _STAY if use.waits else use)
        if not use.waits:
            return await reply
        await reply
        return await self._ask_and_wait(identity, use)

    async def _ask_and_wait(self, identity: Identity, use: ToolUse) -> Any:
        if self._input_closed:
            raise input_closed_error()
        line = KeeperConnection(self._home)
        self._waiting.add(line)
        try:
            return await line.submit(identity, use)
        finally:
            self._waiting.remove(line)
            line.close()

    def _stop_waiting(self) -> None:
        self._input_closed = True
        for line in self._waiting:
            line.close()

    def _identify(self, context: ServerRequestContext, folder: Path | None) -> Identity:
        """The name and the ticket last as long as the server; the project and the zone may change."""
        if self._identity is None:
            name = _as_name(self._agent) or _as_name(_client_name(context))
            self._identity = Identity(agent=name or "agent", run=self._run, stays_connected=True)
        claim = self._projects.current()
        checkout = Checkout.model_validate(claim) if claim else None
        place = {"checkout": checkout, "folder": folder_claim(folder)}
        return self._identity.model_copy(update={**place, "zone": own_zone()})


def _client_name(context: ServerRequestContext) -> str:
    client = context.session.client_params
    return client.client_info.name if client else ""


def _as_name(claim: str | None) -> str:
    return (claim or "").encode(errors="replace").decode().strip()[:_LONGEST_NAME]
