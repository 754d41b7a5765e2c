"""Every export format, by name."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from vault.features.export.dot import as_dot
from vault.features.export.graphml import as_graphml
from vault.features.export.notebook import as_notebook
from vault.features.export.peer_lines import as_aim_lines, as_peer_lines, what_peers_hold
from vault.features.export.picture import Picture, fields_of
from vault.model.display import printable_json


class Format(NamedTuple):
    suffix: str
    write: Callable[[Picture], str]
    narrow: Callable[[Picture, datetime], None] | None = None
    """Drops what the format has no place for."""


def _as_json(picture: Picture) -> str:
    nodes, edges = [*map(fields_of, picture.nodes)], [*map(fields_of, picture.edges)]
    return _document(picture, nodes=nodes, edges=edges)


def _as_d3(picture: Picture) -> str:
    nodes = [fields_of(node) | {"group": node.cluster or node.type} for node in picture.nodes]
    return _document(picture, nodes=nodes, links=[*map(fields_of, picture.edges)])


def _as_cytoscape(picture: Picture) -> str:
    """A cluster is a compound node. Placed nodes ask for Cytoscape.js's `preset` layout."""
    parents: dict[str, str] = {}
    nodes: list[dict[str, Any]] = []
    for node in picture.nodes:
        data = fields_of(node)
        if node.cluster and node.count is None:
            data["parent"] = parents.setdefault(node.cluster, f"group-{len(parents) + 1}")
        position = {"position": {"x": data.pop("x"), "y": data.pop("y")}} if "x" in data else {}
        nodes.append({"data": data, **position})
    nodes += [{"data": {"id": group, "type": "group", "label": name}} for name, group in parents.items()]
    edges = [{"data": fields_of(edge) | {"label": edge.type}} for edge in picture.edges]
    preset = {"layout": picture.layout | {"name": "preset"}} if "algorithm" in picture.layout else {}
    return _document(picture, elements={"nodes": nodes, "edges": edges}, **preset)


def _document(picture: Picture, **parts: Any) -> str:
    layout = {"layout": picture.layout} if picture.layout else {}
    return json_text({"graph_id": picture.name, **layout, **parts})


def json_text(document: object) -> str:
    return printable_json(json.dumps(document, ensure_ascii=False, indent=1)) + "\n"


FORMATS = {
    "json": Format(".json", _as_json),
    "graphml": Format(".graphml", as_graphml),
    "dot": Format(".dot", as_dot),
    "cytoscape": Format(".cyjs", _as_cytoscape),
    "d3-force": Format(".json", _as_d3),
    "jsonl": Format(".jsonl", as_peer_lines, what_peers_hold),
    "aim": Format(".jsonl", as_aim_lines, what_peers_hold),
    "markdown": Format(".md", as_notebook),
}
