"""Learns a client's roots. Clients with a handshake are asked directly; later ones within each call."""

import logging
from pathlib import Path

import anyio
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from app.mcp.project import ProjectFinder

_PATIENCE_SECONDS = 2
_QUESTION = "roots"

_log = logging.getLogger(__name__)


def normalize_root_uris(message: object) -> None:
    """Turns roots that are bare paths into URIs. For those the SDK would refuse the whole message."""
    for steps in (("result", "roots"), ("params", "inputResponses", _QUESTION, "roots")):
        roots = message
        for step in steps:
            roots = roots.get(step) if isinstance(roots, dict) else None
        for root in roots if isinstance(roots, list) else ():
            uri = root.get("uri") if isinstance(root, dict) else None
            if isinstance(uri, str) and uri.startswith(("/", "~/")):
                root["uri"] = Path(uri).expanduser().as_uri()


class Roots:
    def __init__(self, projects: ProjectFinder) -> None:
        self._projects = projects
        self._answered: anyio.Event | None = None
        self._deadline = 0.0

    async def refresh(self, context: ServerRequestContext, _: types.NotificationParams) -> None:
        """Asks the client for its roots. Calls wait only briefly, but a late answer still counts."""
        if not self._wanted(context):
            return
        answered = self._answered = anyio.Event()
        self._deadline = anyio.current_time() + _PATIENCE_SECONDS
        try:
            answer = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
            if answered is self._answered:
                self._take(answer)
        except (MCPError, ValidationError):
            _log.warning("lockleaf: the client gave no usable roots; --project names the project for certain")
        finally:
            answered.set()

    async def settled(self) -> None:
        if self._answered and not self._answered.is_set():
            with anyio.CancelScope(deadline=self._deadline):
                await self._answered.wait()

    def question(
        self, context: ServerRequestContext, call: types.InputResponseRequestParams
    ) -> types.InputRequiredResult | None:
        """Asks for roots within a call, since with no handshake nothing announces a change."""
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS or not self._wanted(context):
            return None
        answer = (call.input_responses or {}).get(_QUESTION)
        if isinstance(answer, types.ListRootsResult):
            self._take(answer)
        elif call.request_state != _QUESTION:
            return types.InputRequiredResult(
                input_requests={_QUESTION: types.ListRootsRequest()}, request_state=_QUESTION
            )
        return None

    def _wanted(self, context: ServerRequestContext) -> bool:
        offers = context.session.client_capabilities
        return not self._projects.is_fixed and offers is not None and offers.roots is not None

    def _take(self, answer: types.ListRootsResult) -> None:
        self._projects.set_roots(str(root.uri) for root in answer.roots)
