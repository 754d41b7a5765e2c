"""How long a client waits for the MCP server's tools, and for the hook."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from bench import filling, notes
from bench.peer import Peer
from bench.report import Report, row, table
from bench.sandbox import Sandbox
from bench.stdio import StdioServer

_SIZE = 10_000
_SPAWNS = 9
_HOOKS = 31
_HOOK = [str(Path(sys.executable).with_name("lockleaf")), "hook", "claude-code"]
_NOTES = notes.stream(0)

Trial = Callable[[], float]
"""Gives the seconds that it took."""


def measure(report: Report, peer: Peer, keep: Path | None) -> None:
    def compare(what: str, ours: Trial, theirs: Trial, turns: int, limit: int | None = None) -> None:
        ours(), theirs()  # The first run of each fills the caches.
        own, other = (
            median(times) for times in zip(*[(ours(), theirs()) for _ in range(turns)], strict=True)
        )
        measured = f"{own * 1000:.0f} ms against {other * 1000:.0f} ms: {own / other:.2f}"
        if limit:
            report.target(what, measured, f"at most {limit}", own <= other * limit)
        else:
            row(what, measured, "", "")

    table(f"Starting, with {_SIZE:,} memories", ["what", "measured", "target", ""])
    with filling.locked_copy(_SIZE, keep) as box:
        ours, theirs = partial(_to_tools, box.mcp), partial(_to_tools, peer.mcp)
        bare = partial(_whole_process, box, [sys.executable, "-c", "pass"], {}, prints=False)
        box.open()
        try:
            box.wait_until_settled()
            compare("spawn to `tools/list`", ours, theirs, _SPAWNS, 1)
            compare("the same, with no kept listing", partial(_first_start, box), theirs, _SPAWNS)
            compare("spawn to a first `recall`", partial(_to_recall, box), theirs, _SPAWNS)
            compare("the hook", partial(_hook, box, prints=True), bare, _HOOKS, 5)
            compare("the prompt hook", partial(_prompt_hook, box), bare, _HOOKS, 5)
        finally:
            box.run("lock")
        compare("spawn to `tools/list`, locked", ours, theirs, _SPAWNS, 1)
        compare("the hook, locked", partial(_hook, box, prints=False), bare, _HOOKS, 5)


def _to_tools(spawn: Callable[[], StdioServer]) -> float:
    started = time.perf_counter()
    with spawn() as server:
        if not server.tools():
            raise RuntimeError("the server lists no tools")
        return time.perf_counter() - started


def _first_start(box: Sandbox) -> float:
    for file in (box.home / "run").glob("tools-*.json"):
        file.unlink()
    return _to_tools(box.mcp)


def _to_recall(box: Sandbox) -> float:
    started = time.perf_counter()
    with box.mcp() as server:
        server.call("recall", query="staging")
        return time.perf_counter() - started


def _hook(box: Sandbox, *, prints: bool) -> float:
    """As a new agent each time, since one that has just been briefed is told next to nothing."""
    command = [*_HOOK, "--agent", f"agent-{time.monotonic_ns()}"]
    return _whole_process(box, command, {"hook_event_name": "SessionStart"}, prints=prints)


def _prompt_hook(box: Sandbox) -> float:
    """In a new session each time, so that memories are always found, checked and given."""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": str(time.monotonic_ns())}
    return _whole_process(box, _HOOK, event | {"prompt": next(_NOTES).question}, prints=True)


def _whole_process(box: Sandbox, command: list[str], fields: dict[str, str], *, prints: bool) -> float:
    env = {"PATH": os.defpath, "HOME": str(Path.home()), "LOCKLEAF_HOME": str(box.home)}
    event = json.dumps(fields | {"cwd": str(box.folder)}).encode()
    started = time.perf_counter()
    done = subprocess.run(command, input=event, env=env, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    if done.stderr or (b"additionalContext" in done.stdout) != prints:
        raise RuntimeError(f"{command} did not answer as it should: {done.stderr.decode()}")
    return seconds
