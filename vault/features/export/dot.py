"""Graphviz's DOT language."""

from collections import defaultdict

from vault.features.export.export_graph import ExportGraph, ExportNode
from vault.model.display import clipped, printable

_ENGINES = {"force-directed": "fdp", "hierarchical": "dot", "radial": "twopi"}
_SHAPES = {"finding": "note", "entity": "box", "data": "cylinder", "process": "hexagon", "cluster": "box3d"}
_COLOURS = {"critical": "red3", "high": "orangered", "medium": "orange", "low": "steelblue"}
# Graphviz can't place a very wide node, or read a quoted string of over 16 KiB.
_LONGEST_LABEL = 200
_LONGEST_PIECE = 2000
# It expands `\N` and `&amp;` in what it draws.
_ESCAPES = str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;", "\ufffe": "\ufffd", "\uffff": "\ufffd"}
)


def as_dot(export: ExportGraph) -> str:
    lines = [f"digraph {_quoted(export.name)} {{"]
    if engine := _ENGINES.get(export.layout.get("algorithm", "")):
        lines.append(f"  graph [layout={engine}, overlap=scale];")
    clusters: dict[str | None, list[ExportNode]] = defaultdict(list)
    for node in export.nodes:
        clusters[node.cluster].append(node)
    lines += [f"  {_node(node)}" for node in clusters.pop(None, [])]
    for number, (name, nodes) in enumerate(clusters.items(), 1):
        lines += [f"  subgraph cluster_{number} {{", f"    label={_quoted(_short(name or ''))};"]
        lines += [*(f"    {_node(node)}" for node in nodes), "  }"]
    for edge in export.edges:
        label = _short(f"{edge.type} ({edge.count})" if edge.count else edge.type)
        lines.append(f"  {_quoted(edge.source)} -> {_quoted(edge.target)} [label={_quoted(label)}];")
    return "\n".join([*lines, "}\n"])


def _node(node: ExportNode) -> str:
    label = _short(node.label)
    attributes = {
        "label": label,
        "text": node.label if label != node.label else None,
        "type": node.type,
        "classification": node.classification,
        "severity": node.severity,
        "file": node.file,
        "agents": ", ".join(node.agents),
        "shape": _SHAPES.get(node.type),
        "color": _COLOURS.get(node.severity or ""),
        "style": "dashed" if node.superseded or node.redacted else None,
        # Graphviz's y grows upwards.
        "pos": None if node.y is None else f"{node.x},{0 - node.y}",
    }
    listed = ", ".join(f"{name}={_quoted(value)}" for name, value in attributes.items() if value)
    return f"{_quoted(node.id)} [{listed}];"


def _short(text: str) -> str:
    return clipped(text, _LONGEST_LABEL)


def _quoted(text: str) -> str:
    text = printable(text)
    pieces = (text[start : start + _LONGEST_PIECE] for start in range(0, len(text) or 1, _LONGEST_PIECE))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in pieces)
