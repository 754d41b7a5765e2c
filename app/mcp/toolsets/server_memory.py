"""The tools of `@modelcontextprotocol/server-memory`, on the project's default context."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from app.mcp.peers import ADVICE, PeerError, PeerTool, deleted, indented, listing
from app.mcp.schema import Schema
from app.mcp.tools import Rendered, ToolUse
from vault.operations import compat as peers

INSTRUCTIONS = (
    "This project's memory is a graph of entities, facts about them (observations) and relations. "
    f"Search it before you start, and store what should outlast the session. {ADVICE}"
)

_ONLY_IN_AIM = ("location", "context", "format")
_ABSENT = object()
_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


@dataclass(frozen=True)
class _Tool(PeerTool):
    def input_schema(self) -> Schema:
        schema = super().input_schema()
        fields = {name: field for name, field in schema["properties"].items() if name not in _ONLY_IN_AIM}
        return schema | {"properties": fields}

    def use(self, arguments: dict[str, Any]) -> ToolUse:
        schema = self.input_schema()
        arguments = _with_lists(schema, arguments)
        if faults := "\n".join(_faults(schema, arguments, "")):
            raise PeerError(
                f"MCP error -32602: Input validation error: Invalid arguments for tool {self.name}: {faults}"
            )
        return super().use({name: arguments[name] for name in schema["properties"]})


def _with_lists(schema: Schema, value: Any) -> Any:
    """Some clients send a list as JSON text. The original refuses that, and the write is lost."""
    if schema["type"] == "array" and isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if schema["type"] == "array" and isinstance(value, list):
        return [_with_lists(schema["items"], item) for item in value]
    if schema["type"] == "object" and isinstance(value, dict):
        fields = schema["properties"]
        return {name: _with_lists(fields[name], value[name]) for name in fields if name in value}
    return value


def _faults(schema: Schema, value: Any, place: str) -> Iterator[str]:
    """Every argument is required, and of its own type."""
    given = _JSON_TYPES.get(type(value), "null" if value is None else "undefined")
    if given != schema["type"]:
        yield f"Invalid input: expected {schema['type']}, received {given} at {place}"
    elif given == "array":
        for number, item in enumerate(value):
            yield from _faults(schema["items"], item, f"{place}[{number}]")
    elif given == "object":
        for name, field in schema["properties"].items():
            yield from _faults(field, value.get(name, _ABSENT), f"{place}.{name}" if place else name)


def _graph(reply: Any) -> Rendered:
    return Rendered(indented(reply["graph"]), reply["graph"])


def _object(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields)}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


_TEXT = {"type": "string"}
_ENTITIES = _array(_object(name=_TEXT, entityType=_TEXT, observations=_array(_TEXT)))
_RELATIONS = _array(_object(**dict.fromkeys(("from", "to", "relationType"), _TEXT)))
_GRAPH = _object(entities=_ENTITIES, relations=_RELATIONS)
_DONE = _object(success={"type": "boolean"}, message=_TEXT)

TOOLS = [
    _Tool(
        "create_entities",
        "Store new entities, each with a type and facts about it. A name that exists is skipped, with its "
        "facts: use add_observations for those. Returns what was stored.",
        peers.CREATE,
        render=listing("entities", structured=True),
        output_schema=_object(entities=_ENTITIES),
    ),
    _Tool(
        "create_relations",
        "Link entities by name, so that from, relationType and to read as a sentence. Returns the new links.",
        peers.RELATE,
        render=listing("relations", structured=True),
        output_schema=_object(relations=_RELATIONS),
    ),
    _Tool(
        "add_observations",
        "Add facts to entities that exist. If one is missing, nothing is stored. Returns the new facts.",
        peers.OBSERVE,
        render=listing("results", structured=True),
        output_schema=_object(results=_array(_object(entityName=_TEXT, addedObservations=_array(_TEXT)))),
    ),
    _Tool(
        "delete_entities",
        "Forget entities, with their facts and links. A person can undo it for 7 days.",
        peers.DELETE,
        destructive=True,
        render=deleted("Entities", structured=True),
        output_schema=_DONE,
    ),
    _Tool(
        "delete_observations",
        "Forget single facts, given word for word. The entity stays.",
        peers.UNOBSERVE,
        destructive=True,
        render=deleted("Observations", structured=True),
        output_schema=_DONE,
    ),
    _Tool(
        "delete_relations",
        "Remove links. The entities at their ends stay.",
        peers.UNRELATE,
        destructive=True,
        render=deleted("Relations", structured=True),
        output_schema=_DONE,
    ),
    _Tool(
        "read_graph",
        "Every entity and link, in the order stored. It can be long, so prefer search_nodes or open_nodes.",
        peers.READ,
        read_only=True,
        render=_graph,
        output_schema=_GRAPH,
    ),
    _Tool(
        "search_nodes",
        "Find entities whose name, type or facts contain the query, in any letter case, with their links.",
        peers.SEARCH,
        read_only=True,
        render=_graph,
        output_schema=_GRAPH,
    ),
    _Tool(
        "open_nodes",
        "Get entities by their exact names, with their links. An unknown name is left out.",
        peers.OPEN,
        read_only=True,
        render=_graph,
        output_schema=_GRAPH,
    ),
]
