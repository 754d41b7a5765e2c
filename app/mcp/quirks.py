"""Where one client needs other than the rest. The opening uses this, so it imports nothing heavy."""

from copy import deepcopy
from typing import Any

_ANY_JSON = {"shared_context": "value"}
"""Arguments that are typed as strings only because some models' APIs demand one type."""


def listed_for(client: str, tools: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Gemini CLI refuses a call that doesn't fit the schema, and takes an argument that has no type."""
    if not client.startswith("gemini-cli"):
        return tools
    tools = deepcopy(tools)
    for tool in tools:
        if argument := _ANY_JSON.get(tool["name"]):
            tool["inputSchema"]["properties"][argument] = {"description": "Any JSON value."}
    return tools


def meant_for_tool(arguments: dict[str, Any]) -> dict[str, Any]:
    """Gemini CLI adds an argument of its own to every tool, to order its calls, and passes it on."""
    return {name: value for name, value in arguments.items() if name != "wait_for_previous"}
