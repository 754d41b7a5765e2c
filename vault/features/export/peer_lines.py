"""The JSON Lines of `server-memory` and `mcp-knowledge-graph`: entities, observations and relations."""

import json
from datetime import datetime
from typing import Any

from vault.features.export.export_graph import ExportEdge, ExportGraph, ExportNode
from vault.model.display import printable_json
from vault.model.graph import AUTOMATIC
from vault.model.skills import STEPS

UNFILED = "Unfiled memories"
"""The entity that holds the memories that are about none."""

_AIM_MARKER = {"type": "_aim", "source": "mcp-knowledge-graph"}


def keep_current(export: ExportGraph, now: datetime) -> None:
    """Drops what has ended or was superseded, since these formats can't mark it so."""

    def holds(edge: ExportEdge) -> bool:
        return (edge.valid_from or now) <= now and (edge.valid_to is None or now < edge.valid_to)

    export.nodes = [node for node in export.nodes if not (node.superseded or node.redacted)]
    named = {node.id for node in export.nodes if node.type != "fact"}
    export.edges = [
        edge
        for edge in export.edges
        if edge.origin != AUTOMATIC and holds(edge) and {edge.source, edge.target} <= named
    ]


def as_peer_lines(export: ExportGraph) -> str:
    return _lines([*_entities(export), *_relations(export)])


def as_aim_lines(export: ExportGraph) -> str:
    """`mcp-knowledge-graph` refuses a file without its marker, and `server-memory` passes over it."""
    return _lines([_AIM_MARKER]) + as_peer_lines(export)


def _entities(export: ExportGraph) -> list[dict[str, Any]]:
    """Stores that share a name share its entity, since the peers know a thing by its name alone."""
    kinds: dict[str, str] = {}
    observations: dict[str, dict[str, None]] = {}
    for node in export.nodes:
        if node.type == "fact":
            for name in node.about or [UNFILED]:
                observations.setdefault(name, {})[_observation(node)] = None
        elif not node.placeholder:
            observations.setdefault(node.label, {})
            kinds[node.label] = node.kind or kinds.get(node.label, node.type)
    return [
        {"type": "entity", "name": name, "entityType": kinds.get(name, "entity"), "observations": list(texts)}
        for name, texts in observations.items()
    ]


def _observation(node: ExportNode) -> str:
    """With the parts that it would mean little without: a secret's title, a skill's steps."""
    text = f"{node.title}: {node.label}" if node.declared and node.title else node.label
    steps = node.metadata.get(STEPS) if node.tier == "procedural" else None
    numbered = enumerate(steps if isinstance(steps, list) else [], 1)
    return "\n".join([text, *(f"{number}. {step}" for number, step in numbered)])


def _relations(export: ExportGraph) -> list[dict[str, Any]]:
    names = {node.id: node.label for node in export.nodes}
    found = dict.fromkeys((names[edge.source], names[edge.target], edge.type) for edge in export.edges)
    return [{"type": "relation", "from": a, "to": b, "relationType": kind} for a, b, kind in found]


def _lines(records: list[dict[str, Any]]) -> str:
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in records)
    return "".join(printable_json(line) + "\n" for line in lines)
