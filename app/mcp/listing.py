"""What the server says of itself and its tools, kept between starts since building it needs pydantic.

The kept copy names each file that it was built from, and is built again once any of them has changed.
"""

import json
import os
import sys
import time
import zlib
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from vault.home import Home

if TYPE_CHECKING:
    from app.mcp.tools import Tool

# A file that changed this lately may have been loaded before the change, or change again within one tick.
_SETTLED_NS = 2 * 10**9


class Selection(NamedTuple):
    """All that the command line can change about the listing. Each selection has its own kept copy."""

    tool_sets: tuple[str, ...]
    is_brief: bool = False

    def tools(self) -> "list[Tool]":
        from app.mcp.brief.tools import briefly
        from app.mcp.tools import tools_of

        return [briefly(tool) if self.is_brief else tool for tool in tools_of(self.tool_sets)]


class Listing(NamedTuple):
    """The fields hold JSON, in the protocol's own spelling."""

    server: dict[str, str]
    capabilities: dict[str, Any]
    instructions: str
    tools: list[dict[str, Any]]


def listing_of(home: Home, selection: Selection) -> Listing:
    """Raises `Invalid` for a tool set that doesn't exist."""
    key = repr((__file__, sys.prefix, selection))
    file = home.tool_listing(f"{zlib.crc32(key.encode()):08x}")
    # A copy that is missing, damaged or can't be written only costs time.
    with suppress(OSError, ValueError, TypeError, KeyError):
        kept = json.loads(file.read_bytes())
        if kept["key"] == key and all(_stamp(path) == stamp for path, stamp in kept["sources"]):
            return Listing(*kept["listing"])
    from vault.files import write_atomically

    started = time.time_ns()
    listing, installed_in = _build(selection)
    with suppress(OSError):
        sources = [(path, _stamp(path)) for path in (installed_in, *_loaded_files())]
        if all(changed < started - _SETTLED_NS for _, (changed, *_) in sources):
            write_atomically(file, json.dumps({"key": key, "sources": sources, "listing": listing}).encode())
    return listing


def _build(selection: Selection) -> tuple[Listing, str]:
    """Also gives the folder that changes when Lockleaf's version does."""
    from importlib.metadata import distribution

    from app.mcp.tools import instructions_of

    tools, installed = selection.tools(), distribution("lockleaf")
    capabilities = {"tools": {"listChanged": False}}
    if any(tool.name == "briefing" for tool in tools):
        capabilities["prompts"] = {"listChanged": False}
        capabilities["resources"] = {"listChanged": False, "subscribe": False}
    listing = Listing(
        {"name": "lockleaf", "version": installed.version},
        capabilities,
        instructions_of(selection.tool_sets),
        [tool.listing() for tool in tools],
    )
    return listing, str(installed.locate_file(""))


def _loaded_files() -> list[str]:
    modules = list(sys.modules.items())
    ours = (module for name, module in modules if name.partition(".")[0] in ("app", "vault", "pydantic"))
    return [file for module in ours if (file := vars(module).get("__file__"))]


def _stamp(path: str) -> list[int]:
    stat = os.stat(path)  # noqa: PTH116 (a Path for each of some hundred files takes longer than this)
    return [stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size]
