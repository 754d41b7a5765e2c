"""`lockleaf mcp`. It needs no vault to start, and its stdout carries only the protocol."""

import gc
import os
from pathlib import Path

from app.mcp.listing import Selection, listing_of
from app.mcp.opening import Opening
from app.mcp.pipes import Pipes
from app.mcp.project import ProjectFinder
from vault.home import Home


def serve(home: Home, selection: Selection, agent: str | None, project: Path | None, run: str | None) -> None:
    """Serves on stdin and stdout until stdin closes. Raises `Invalid` first for a wrong set or project."""
    listing = listing_of(home, selection)
    projects = ProjectFinder(project)
    pipes = Pipes(Opening(listing))
    # The SDK loads OpenTelemetry, which takes its exporters from these.
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        del os.environ[name]

    # These take longer to load than a client may wait for its first answers.
    import anyio

    from app.mcp.handlers import Handlers

    # Or each long reply would set off collections that walk the whole of the SDK.
    gc.freeze()
    anyio.run(Handlers(home, selection.tools(), agent, projects, run).serve, listing, pipes)
