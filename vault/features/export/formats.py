"""Every export format, by name."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from vault.features.export.dot import as_dot
from vault.features.export.export_graph import ExportGraph, fields_of
from vault.features.export.graphml import as_graphml
from vault.features.export.notebook import as_notebook
from vault.features.export.peer_lines import as_aim_lines, as_peer_lines, keep_current
from vault.features.export.sarif import keep_findings, sarif_log
from vault.model.display import printable_json


class Format(NamedTuple):
    suffix: str
    write: Callable[[ExportGraph], str]
    narrow: Callable[[ExportGraph, datetime], None] | None = None
    """Drops what the format has no place for."""


def _as_json(export: ExportGraph) -> str:
    nodes, edges = [*map(fields_of, export.nodes)], [*map(fields_of, export.edges)]
    return _document(export, nodes=nodes, edges=edges)


def _as_d3(export: ExportGraph) -> str:
    nodes = [fields_of(node) | {"group": node.cluster or node.type} for node in export.nodes]
    return _document(export, nodes=nodes, links=[*map(fields_of, export.edges)])


def _as_cytoscape(export: ExportGraph) -> str:
    """A cluster is a compound node. Placed nodes ask for Cytoscape.js's `preset` layout."""
    parents: dict[str, str] = {}
    nodes: list[dict[str, Any]] = []
    for node in export.nodes:
        data = fields_of(node)
        if node.cluster and node.count is None:
            data["parent"] = parents.setdefault(node.cluster, f"group-{len(parents) + 1}")
        position = {"position": {"x": data.pop("x"), "y": data.pop("y")}} if "x" in data else {}
        nodes.append({"data": data, **position})
    nodes += [{"data": {"id": group, "type": "group", "label": name}} for name, group in parents.items()]
    edges = [{"data": fields_of(edge) | {"label": edge.type}} for edge in export.edges]
    preset = {"layout": export.layout | {"name": "preset"}} if "algorithm" in export.layout else {}
    return _document(export, elements={"nodes": nodes, "edges": edges}, **preset)


def _document(export: ExportGraph, **parts: Any) -> str:
    layout = {"layout": export.layout} if export.layout else {}
    return json_text({"graph_id": export.name, **layout, **parts})


def json_text(document: object) -> str:
    return printable_json(json.dumps(document, ensure_ascii=False, indent=1)) + "\n"


FORMATS = {
    "json": Format(".json", _as_json),
    "graphml": Format(".graphml", as_graphml),
    "dot": Format(".dot", as_dot),
    "cytoscape": Format(".cyjs", _as_cytoscape),
    "d3-force": Format(".json", _as_d3),
    "jsonl": Format(".jsonl", as_peer_lines, keep_current),
    "aim": Format(".jsonl", as_aim_lines, keep_current),
    "markdown": Format(".md", as_notebook),
    "sarif": Format(".sarif", lambda export: json_text(sarif_log(export)), keep_findings),
}
