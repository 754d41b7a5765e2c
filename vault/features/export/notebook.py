"""Markdown: a section a store, and in it a heading an entity. `vault.formats.notebook` reads it back."""

from collections import defaultdict
from collections.abc import Iterator

from vault.features.export.export_graph import ExportGraph, ExportNode, fields_of
from vault.formats.notebook import OPENING, comment, escape
from vault.model.graph import AUTOMATIC
from vault.text.passage import beginning

_SHOWN_OF_AN_END = 80


def as_notebook(export: ExportGraph) -> str:
    stores: dict[str, list[ExportNode]] = defaultdict(list)
    for node in export.nodes:
        stores[node.store or export.name].append(node)
    lines = [OPENING]
    for store, nodes in stores.items():
        lines += [*_heading("#", store), *_store(nodes)]
    labels = {node.id: escape(beginning(node.label, _SHOWN_OF_AN_END)) for node in export.nodes}
    if drawn := [edge for edge in export.edges if edge.origin != AUTOMATIC]:
        lines += _heading("#", "Links")
    for edge in drawn:
        until = f" (until {edge.valid_to:%Y-%m-%d})" if edge.valid_to else ""
        shown = f"{labels[edge.source]} → {escape(edge.type)} → {labels[edge.target]}{until}"
        lines.append(f"- {shown} {comment('edge', fields_of(edge))}")
    lines += ["", *(comment("edge", fields_of(edge)) for edge in export.edges if edge.origin == AUTOMATIC)]
    return "\n".join(lines).rstrip() + "\n"


def _store(nodes: list[ExportNode]) -> Iterator[str]:
    names = {node.label for node in nodes if node.type == "entity"}
    under: dict[str | None, list[ExportNode]] = defaultdict(list)
    for node in nodes:
        if node.type != "entity":
            under[next((name for name in node.about if name in names), None)].append(node)
    yield from _facts(under[None])
    for entity in nodes:
        if entity.type == "entity":
            yield from ("", _line("##", entity), "")
            yield from _facts(under.pop(entity.label, []))


def _facts(nodes: list[ExportNode]) -> Iterator[str]:
    yield from (_line("-", node) for node in nodes if not node.superseded)
    if superseded := [_line("-", node) for node in nodes if node.superseded]:
        yield from (*_heading("###", "Superseded"), *superseded)


def _heading(marker: str, text: str) -> list[str]:
    return ["", f"{marker} {escape(text)} {comment('section', {})}", ""]


def _line(marker: str, node: ExportNode) -> str:
    fields = fields_of(node)
    return f"{marker} {escape(fields.pop('label'))} {comment('node', fields)}"
