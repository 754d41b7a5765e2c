"""A tool with an `action` argument. Each action is an operation of its own, behind one flat schema."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from app.mcp.schema import Schema, flat_schema
from vault.errors import Invalid
from vault.operations.base import Operation


@dataclass(frozen=True)
class Actions:
    operations: Mapping[str, Operation[Any, Any]]
    waiting: tuple[str, ...] = ()
    """Those that may wait for a person."""

    def pick(self, arguments: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        action = str(arguments.get("action") or "").strip().lower()
        if action not in self.operations:
            raise Invalid(f"action: must be one of {', '.join(self.operations)}")
        return action, {name: value for name, value in arguments.items() if name != "action"}

    def schema(self) -> Schema:
        schemas = {action: flat_schema(operation.request) for action, operation in self.operations.items()}
        properties: dict[str, Schema] = {"action": {"type": "string", "enum": list(schemas)}}
        for name in dict.fromkeys(name for schema in schemas.values() for name in schema["properties"]):
            uses = {action: s["properties"][name] for action, s in schemas.items() if name in s["properties"]}
            properties[name] = _shared(list(uses.values()))
            if len(uses) < len(schemas):
                described = properties[name].get("description", "")
                properties[name]["description"] = f"For {', '.join(uses)}. {described}".rstrip()
        always = [name for name in properties if all(name in s.get("required", ()) for s in schemas.values())]
        return {"type": "object", "properties": properties, "required": ["action", *always]}


def _shared(fields: list[Schema]) -> Schema:
    """The first action's schema of an argument, less what another action contradicts."""
    shared = dict(fields[0])
    for key in ("default", "minimum", "maximum", "enum"):
        if any(field.get(key) != shared.get(key) for field in fields):
            shared.pop(key, None)
    return shared
