"""What each client's hook sends, and what it expects back."""

import json
import os
import select
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

_INPUT_SECONDS = 0.5
_LARGEST_INPUT = 1 << 20


def _usual_reply(text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}


class Trigger(NamedTuple):
    """An event that `connect` installs the hook for."""

    event: str
    matcher: str | None = None


class Dialect(NamedTuple):
    agent: str
    """The name that the client gives over MCP, so that the hook is the same agent to the policy."""
    triggers: tuple[Trigger, ...]
    reply: Callable[[str], dict[str, Any]] = _usual_reply


# The start fires again after a compaction, with the source "compact".
_START, _SUBAGENT, _PROMPT = Trigger("SessionStart"), Trigger("SubagentStart"), Trigger("UserPromptSubmit")

DIALECTS = {
    "claude-code": Dialect(
        "claude-code",
        (_START, _SUBAGENT, _PROMPT, Trigger("PreToolUse", "Read|Edit|MultiEdit|Write|NotebookEdit")),
    ),
    "codex": Dialect(
        "codex-mcp-client", (_START, _SUBAGENT, _PROMPT, Trigger("PreToolUse", "Bash|apply_patch"))
    ),
    "cursor": Dialect("cursor-vscode", (Trigger("sessionStart"),), lambda text: {"additional_context": text}),
    "vscode": Dialect("Visual Studio Code", (_START, _SUBAGENT, Trigger("PreToolUse"))),
    "gemini-cli": Dialect(
        "gemini-cli-mcp-client",
        (
            _START,
            Trigger("BeforeAgent"),
            Trigger("AfterTool", "read_file|write_file|replace"),
            # The automatic one fires before every request, whether or not anything is compressed.
            Trigger("PreCompress", "manual"),
        ),
    ),
    # Its plugin sends these, in Claude Code's format.
    "opencode": Dialect(
        "opencode", (_START, _SUBAGENT, _PROMPT, Trigger("PostToolUse", "read|edit|write|apply_patch"))
    ),
}


def workspace(event: dict[str, Any]) -> Path | None:
    """Cursor runs a user's hooks in its own folder, and names the project only here."""
    roots = event.get("workspace_roots")
    named = [*(roots if isinstance(roots, list) else []), event.get("cwd")]
    return next(filter(Path.is_dir, (Path(folder) for folder in named if isinstance(folder, str))), None)


def read_event() -> dict[str, Any]:
    """What the client sent. Not every one closes its end afterwards."""
    data = b""
    while len(data) < _LARGEST_INPUT and not sys.stdin.isatty():
        if not select.select([sys.stdin], [], [], _INPUT_SECONDS)[0]:
            break
        if not (more := os.read(sys.stdin.fileno(), _LARGEST_INPUT)):
            break
        data += more
        with suppress(ValueError):
            event = json.loads(data)
            return event if isinstance(event, dict) else {}
    return {}
