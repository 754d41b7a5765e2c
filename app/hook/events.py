"""Reads the event that a client sends, and turns it into a request to the keeper."""

import json
import os
import re
import select
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

Event = dict[str, Any]

_INPUT_SECONDS = 0.5
_LARGEST_INPUT = 1 << 26
LONGEST_PROMPT = 20_000
_LONGEST_NAME = 200
_MOST_WORDS = 100
_MOMENTS = {
    "SessionStart": "start",
    "sessionStart": "start",
    "SubagentStart": "subagent",
    "UserPromptSubmit": "prompt",
    "BeforeAgent": "prompt",
    "PreToolUse": "file",
    "PostToolUse": "file",
    "AfterTool": "file",
    "PreCompress": "compaction",
}
_STARTS = {"resume": "resume", "compact": "restart", "clear": "restart"}
_PATH_FIELDS = ("file_path", "filePath", "notebook_path", "absolute_path")
_SCRIPT_FIELDS = ("command", "cmd", "patch", "patchText", "input")


def read_event() -> Event:
    """What the client sent. Not every one closes its end afterwards."""
    data = bytearray()
    with suppress(OSError):
        while not sys.stdin.isatty() and select.select([sys.stdin], [], [], _INPUT_SECONDS)[0]:
            if not (more := os.read(sys.stdin.fileno(), 1 << 20)):
                break
            data += more
            if len(data) > _LARGEST_INPUT:
                break
            if more.rstrip().endswith(b"}"):
                with suppress(ValueError, RecursionError):
                    return dict(json.loads(data.decode(errors="replace").removeprefix("\ufeff")))
    # An event that can't be read must not be taken for none, which gets the briefing.
    return {"hook_event_name": "unreadable"} if b'"hook_event_name"' in data else {}


def name_of(event: Event) -> str:
    return _text(event, "hook_event_name", "hookEventName")


def session_of(event: Event) -> str:
    return _text(event, "session_id", "sessionId", "conversation_id")[:_LONGEST_NAME]


def workspace(event: Event) -> Path | None:
    """Cursor runs a user's hooks in its own folder, and names the project only here."""
    roots = event.get("workspace_roots")
    named = [*(roots if isinstance(roots, list) else []), event.get("cwd")]
    return next((Path(name) for name in named if isinstance(name, str) and os.path.isdir(name)), None)  # noqa: PTH112 (never raises)


def request_for(event: Event) -> dict[str, Any] | None:
    """None if the event calls for nothing."""
    moment = _MOMENTS.get(name_of(event))
    request: dict[str, Any] = {
        "moment": _STARTS.get(_text(event, "source"), moment) if moment == "start" else moment,
        "session": session_of(event),
        "subagent": _text(event, "agent_id")[:_LONGEST_NAME],
    }
    if moment == "prompt":
        request["prompt"] = _text(event, "prompt")[:LONGEST_PROMPT]
    if moment == "file":
        request["files"] = _files(event)
    is_idle = request.get("files") == [] or (moment == "compaction" and event.get("trigger") != "manual")
    return request if moment and not is_idle else None


def _files(event: Event) -> list[str]:
    """Those that a tool's arguments or a patch name, and the words of a command that are files."""
    if not isinstance(arguments := event.get("tool_input"), dict):
        return []
    folder = Path(_text(event, "cwd"), _text(arguments, "workdir"))
    names = [_text(arguments, *_PATH_FIELDS)]
    script = _text(arguments, *_SCRIPT_FIELDS)
    if "*** Begin Patch" in script:
        names += re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): ([^\r\n]+)", script)
    elif script:
        words = re.findall(r"""'([^']+)'|"([^"]+)"|([^\s'";|&<>()]+)""", script[:LONGEST_PROMPT])
        names += [name for name in map("".join, words[:_MOST_WORDS]) if os.path.isfile(folder / name)]  # noqa: PTH113 (never raises)
    paths = (os.path.realpath(folder / name) for name in names[:_MOST_WORDS] if name and name.isprintable())
    return [path for path in paths if path.isprintable() and len(path) <= 4096]


def _text(fields: dict[str, Any], *names: str) -> str:
    """The first of these that is text, without any half of a surrogate pair."""
    value = next((fields[name] for name in names if isinstance(fields.get(name), str)), "")
    return str(value.encode(errors="replace").decode())
