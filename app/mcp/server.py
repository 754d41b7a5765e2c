"""`lockleaf mcp`. It needs no vault to start, and its stdout carries only the protocol."""

import gc
import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from app.mcp.project import ProjectFinder
from app.mcp.tools import instructions_of, tools_of
from vault.home import Home


def serve(
    home: Home, tool_sets: Sequence[str], agent: str | None, project: Path | None, run: str | None
) -> None:
    """Serves on stdin and stdout until stdin closes. Raises `Invalid` first for a wrong set or project."""
    tools = tools_of(tool_sets)
    projects = ProjectFinder(project)
    # The SDK loads OpenTelemetry, which takes its exporters from these.
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        del os.environ[name]

    # The SDK declares hundreds of models that live for good, and we use a dozen. Building the others'
    # validators, or looking for garbage among them, only delays the first reply.
    BaseModel.model_config["defer_build"] = True
    gc.disable()
    try:
        import anyio

        from app.mcp.handlers import Handlers
    finally:
        del BaseModel.model_config["defer_build"]
        gc.freeze()
        gc.enable()
    anyio.run(Handlers(home, tools, agent, projects, run).serve, instructions_of(tool_sets))
