"""Which events each client's hook is installed for, and what it expects back."""

from collections.abc import Callable
from typing import Any, NamedTuple


def _usual_reply(event: str, text: str, notice: str) -> dict[str, Any]:
    context = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}
    return context | ({"systemMessage": notice} if notice else {})


def _cursors_reply(_event: str, text: str, _notice: str) -> dict[str, Any]:
    return {"additional_context": text} if text else {}


class Trigger(NamedTuple):
    """An event that `connect` installs the hook for."""

    event: str
    matcher: str | None = None


class Dialect(NamedTuple):
    agent: str
    """The name that the client gives over MCP, so that the hook is the same agent to the policy."""
    triggers: tuple[Trigger, ...]
    reply: Callable[[str, str, str], dict[str, Any]] = _usual_reply
    """From the event's name, the text for the model and the line for the person."""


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
    "cursor": Dialect("cursor-vscode", (Trigger("sessionStart"),), _cursors_reply),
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
