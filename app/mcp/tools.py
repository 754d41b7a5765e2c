"""Tools are operations as an agent sees them. Nothing here imports the MCP SDK, which is slow to load."""

import json
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from app.mcp import toolsets
from app.mcp.actions import Actions
from app.mcp.schema import flat_schema
from vault.errors import Invalid, VaultError
from vault.formats.live_git import live_git
from vault.operations.base import Operation
from vault.operations.briefing import AgainstGit

DEFAULT_SET = "memory"
SET_NAMES = tuple(module.name.replace("_", "-") for module in pkgutil.iter_modules(toolsets.__path__))


@dataclass(frozen=True)
class Rendered:
    text: str
    structured: dict[str, Any] | None = None
    aside: str | None = None
    """A second text block, for what would change the shape of the first."""


def as_json(reply: Any) -> Rendered:
    return Rendered(json.dumps(reply, ensure_ascii=False, separators=(",", ":")))


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    operation: Operation[Any, Any] | Actions
    read_only: bool = False
    destructive: bool = False
    open_world: bool = False
    """It reaches beyond the vault."""
    waits: bool = False
    """It may wait for a person, so other calls must not queue behind it."""
    render: Callable[[Any], Rendered] = as_json
    """Turns the keeper's JSON reply into what the agent reads."""
    output_schema: dict[str, Any] | None = None

    def explain(self, error: VaultError) -> str:
        return str(error)

    def input_schema(self) -> dict[str, Any]:
        if isinstance(self.operation, Actions):
            return self.operation.schema()
        return flat_schema(self.operation.request)

    def listing(self) -> dict[str, Any]:
        """Its entry in `tools/list`."""
        hints = {"readOnlyHint": self.read_only, "destructiveHint": self.destructive}
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": self.input_schema(),
            **({"outputSchema": self.output_schema} if self.output_schema else {}),
            "annotations": hints | {"openWorldHint": self.open_world},
        }

    def use(self, arguments: dict[str, Any]) -> "ToolUse":
        if not isinstance(self.operation, Actions):
            return ToolUse(self.operation, arguments, self.waits, self.read_only)
        action, rest = self.operation.pick(arguments)
        return ToolUse(
            self.operation.operations[action], rest, action in self.operation.waiting, self.read_only
        )


@dataclass(frozen=True)
class ToolUse:
    """One call of a tool, as the keeper will get it."""

    operation: Operation[Any, Any]
    arguments: dict[str, Any]
    waits: bool
    read_only: bool

    def from_folder(self, folder: Path | None) -> "ToolUse":
        """Adds the state of the agent's own worktree, if the operation compares memories with it."""
        if not issubclass(self.operation.request, AgainstGit):
            return self
        return replace(self, arguments={**self.arguments, "git": live_git(folder)})


def tools_of(set_names: Iterable[str]) -> list[Tool]:
    return [tool for module in _load(set_names) for tool in module.TOOLS]


def instructions_of(set_names: Iterable[str]) -> str:
    return "\n\n".join(module.INSTRUCTIONS for module in _load(set_names))


def find_tool(name: str) -> Tool:
    known = []
    for set_name in sorted(SET_NAMES, key=lambda candidate: candidate != DEFAULT_SET):
        for tool in tools_of([set_name]):
            if tool.name == name:
                return tool
            known.append(tool.name)
    raise unknown_tool(known)


def unknown_tool(known: Iterable[str]) -> Invalid:
    return Invalid(f"there is no such tool; use one of {', '.join(known)}")


def _load(set_names: Iterable[str]) -> list[ModuleType]:
    spellings = (name.strip().lower().replace("_", "-") for name in set_names)
    names = list(dict.fromkeys(filter(None, spellings))) or [DEFAULT_SET]
    for name in names:
        if name not in SET_NAMES:
            raise Invalid(f"there is no tool set {name!r}; the sets are {', '.join(SET_NAMES)}")
    return [import_module(f"{toolsets.__name__}.{name.replace('-', '_')}") for name in names]
