"""The tools of `mcp-knowledge-graph`. Each of its files is one context of the project or global store."""

import re
from dataclasses import dataclass
from typing import Any

from app.mcp.peers import ADVICE, PeerError, PeerTool, deleted, indented, listing
from app.mcp.tools import Rendered, ToolUse
from vault.operations import compat as peers

INSTRUCTIONS = (
    "The aim_memory tools keep entities, facts about them and relations. Each call works on one store: the "
    "project's unless location is global, and its default context unless context names another. "
    f"aim_memory_list_stores shows which exist. {ADVICE}"
)


@dataclass(frozen=True)
class _Tool(PeerTool):
    def use(self, arguments: dict[str, Any]) -> ToolUse:
        """Like the original, it passes over an unknown argument or choice."""
        fields = self.input_schema()["properties"]
        given = {name: value for name, value in arguments.items() if name in fields and value is not None}
        if "context" in given:
            _check_context(given["context"])
        for name in given.keys() & {"location", "format"}:
            if (choice := str(given.pop(name)).lower()) in fields[name]["enum"]:
                given[name] = choice
        return super().use(given)


def _check_context(context: object) -> None:
    if not isinstance(context, str) or not context:
        raise PeerError("Invalid context: must be a non-empty string")
    if context in (".", "..") or "/" in context or "\\" in context:
        raise PeerError("Invalid context: must not contain path separators or traversal segments")
    if not re.fullmatch(r"[A-Za-z0-9_.-]+", context):
        raise PeerError('Invalid context: only letters, digits, "_", "-", and "." are allowed')


def _graph(reply: Any) -> Rendered:
    entities, relations = reply["graph"]["entities"], reply["graph"]["relations"]
    if reply["format"] == "json":
        tagged = {
            "entities": [{"type": "entity", **entity} for entity in entities],
            "relations": [{"type": "relation", **relation} for relation in relations],
        }
        return Rendered(indented(tagged))
    entries = [
        "\n    - ".join([f"{entity['name']} [{entity['entityType']}]", *entity["observations"]])
        for entity in entities
    ]
    arrows = [f"{link['from']} --{link['relationType']}--> {link['to']}" for link in relations]
    heading = f"=== {reply['context']} database ==="
    return Rendered("\n\n".join([heading, _section("ENTITIES", entries), _section("RELATIONS", arrows)]))


def _section(title: str, entries: list[str]) -> str:
    return "\n  ".join([f"{title} ({len(entries)}):", *entries]) if entries else f"{title}: (none)"


def _stores(reply: Any) -> Rendered:
    where = "project (.aim directory detected)" if reply["in_project"] else "global (no project detected)"
    names = {name: reply[name] for name in ("project_databases", "global_databases")}
    return Rendered(indented(names | {"current_location": where}))


TOOLS = [
    _Tool(
        "aim_memory_store",
        "Store new entities, each with a type and facts about it. A name that exists is skipped, with its "
        "facts: use aim_memory_add_facts for those. Returns what was stored.",
        peers.CREATE,
        render=listing("entities", structured=False),
    ),
    _Tool(
        "aim_memory_link",
        "Link entities by name, so that from, relationType and to read as a sentence. Returns the new links.",
        peers.RELATE,
        render=listing("relations", structured=False),
    ),
    _Tool(
        "aim_memory_add_facts",
        "Add facts to entities that exist in this context. If one is missing, nothing is stored. "
        "Returns the new facts.",
        peers.OBSERVE,
        render=listing("results", structured=False),
    ),
    _Tool(
        "aim_memory_forget",
        "Forget entities, with their facts and links. A person can undo it for 7 days.",
        peers.DELETE,
        destructive=True,
        render=deleted("Entities", structured=False),
    ),
    _Tool(
        "aim_memory_remove_facts",
        "Forget single facts, given word for word. The entity stays.",
        peers.UNOBSERVE,
        destructive=True,
        render=deleted("Observations", structured=False),
    ),
    _Tool(
        "aim_memory_unlink",
        "Remove links. The entities at their ends stay.",
        peers.UNRELATE,
        destructive=True,
        render=deleted("Relations", structured=False),
    ),
    _Tool(
        "aim_memory_read_all",
        "Every entity and link of one context, in the order stored. It can be long, so prefer "
        "aim_memory_search or aim_memory_get.",
        peers.READ,
        read_only=True,
        render=_graph,
    ),
    _Tool(
        "aim_memory_search",
        "Find entities whose name, type or facts contain the query, in any letter case, with the links "
        "among them.",
        peers.SEARCH_WITHIN,
        read_only=True,
        render=_graph,
    ),
    _Tool(
        "aim_memory_get",
        "Get entities by their exact names, with the links among them. An unknown name is left out.",
        peers.OPEN_WITHIN,
        read_only=True,
        render=_graph,
    ),
    _Tool(
        "aim_memory_list_stores",
        "List the contexts of the project and global stores, and say which store calls use by default.",
        peers.STORES,
        read_only=True,
        render=_stores,
    ),
]
