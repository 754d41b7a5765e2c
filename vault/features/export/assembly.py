"""Turns admitted nodes into the graph that a format writes. A dry run gets only its size."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.export.clusters import assign_clusters, collapse
from vault.features.export.export_graph import PLACEHOLDER, ExportEdge, ExportGraph, ExportNode
from vault.features.export.formats import FORMATS
from vault.features.export.selection import Selection
from vault.features.export.source import is_restricted
from vault.features.runs.findings.fields import (
    REVIEWED_BY,
    classification,
    normal_path,
    reporters,
    severity_of,
)
from vault.model.approvals import SecretContent
from vault.model.graph import Edge, Node
from vault.model.vocabulary import NodeType
from vault.operations.export import ExportOptions

_PATH = re.compile(r"[^\s()]*/[^\s()]*|[\w.-]+\.[a-z]{1,5}")
_AGENT_KEYS = {"agent", "agents", "agent_id", "agent_ids"}
_OF_A_MEMORY = (
    *("updated_at", "at", "ttl_at", "superseded_at", "kept_until", "importance", "sessions"),
    *("derived_from", "successes", "failures", "pinned", "placeholder", "always", "paths"),
)


def for_report(
    name: str, nodes: Sequence[Admitted], withheld: Iterable[Node], edges: list[Edge]
) -> ExportGraph:
    return ExportGraph(
        name=name,
        nodes=[*map(_export_node, nodes), *_placeholders(withheld)],
        edges=_export_edges(edges, nodes),
    )


def for_export(
    call: Call, name: str, nodes: Sequence[Admitted], selection: Selection, request: ExportOptions
) -> ExportGraph:
    return _assemble(call, name, nodes, selection, request)


def dry_run_size(call: Call, selection: Selection, request: ExportOptions) -> tuple[int, int]:
    """How many nodes and edges the export would have. Nothing is admitted, so no content is returned."""
    export = _assemble(call, "", selection.nodes, selection, request)
    return len(export.nodes), len(export.edges)


def _assemble(
    call: Call, name: str, nodes: Sequence[Node], selection: Selection, request: ExportOptions
) -> ExportGraph:
    source, rules, layout = selection.source, call.policy.export_policy, request.layout
    stores = {space.id: call.graph.label(space) for space in call.gate.spaces() if space.kind == "store"}
    shown = [_export_node(node, source.superseded, stores.get(node.space)) for node in nodes]
    for node, written in zip(nodes, shown, strict=True):
        if node.id in request.opened and not node.sealed:
            _note_sealing(written, source.stored[node.key], request.opened[node.id])
    if rules.public_data.auto_redact_restricted:
        shown += _placeholders(node for node in selection.withheld if is_restricted(node.read_level))
    export = ExportGraph(
        name=name,
        nodes=shown,
        edges=_export_edges(selection.edges, nodes),
        layout=layout.model_dump(exclude_none=True),
    )
    if layout.cluster_by or layout.collapse_threshold:
        assign_clusters(export, layout.cluster_by or "node_type", rules.internal_data.strip_agent_ids)
    if rules.internal_data.strip_agent_ids:
        _strip_agents(export, {name for n in source.readable for name in (n.author, *n.agents, *n.reporters)})
    if layout.collapse_threshold:
        collapse(export, layout.collapse_threshold)
    if narrow := FORMATS[request.format].narrow:
        narrow(export, call.now)
    return export


def _place_of(node: Node) -> str | None:
    """The file that a node is in, or that an entity is."""
    if isinstance(file := node.metadata.get("file"), str) and file.strip():
        return normal_path(file)
    is_file = node.type is NodeType.ENTITY and _PATH.fullmatch(node.text)
    return normal_path(node.text) if is_file else None


def _export_node(node: Node, superseded: Collection[int] = (), store: str | None = None) -> ExportNode:
    return ExportNode(
        id=node.id,
        type=node.type.value,
        label=node.text,
        classification=classification(node.level),
        severity=severity_of(node),
        file=_place_of(node),
        metadata=node.metadata,
        agents=reporters(node),
        title=node.title,
        kind=node.kind,
        about=node.about,
        tags=node.tags,
        tier=node.tier.value if store else None,
        store=store,
        created_at=node.created_at,
        superseded=node.key in superseded,
        sealed=node.sealed,
        **{name: getattr(node, name) for name in _OF_A_MEMORY if store},
    )


def _note_sealing(shown: ExportNode, stored: Node, opened: SecretContent) -> None:
    """Adds what an import needs to seal an opened secret again in the same way."""
    shown.stub_level = classification(stored.stub_level)
    shown.declared, shown.verbatim = stored.title == stored.text, not opened.credentials
    shown.secret_name, shown.host = stored.secret_name, stored.host
    shown.stored_by, shown.replaced_by_agent = opened.stored_by, opened.replaced_by_agent


def _placeholders(nodes: Iterable[Node]) -> list[ExportNode]:
    """Stand-ins for withheld nodes. They have no edges, which would say what each is about."""
    return [
        ExportNode(
            id=f"redacted-{number}",
            type=node_type,
            label=PLACEHOLDER.format(node_type),
            classification="restricted",
            redacted=True,
        )
        for number, node_type in enumerate(sorted(node.type.value for node in nodes), 1)
    ]


def _export_edges(edges: Iterable[Edge], nodes: Sequence[Node]) -> list[ExportEdge]:
    """The edges whose two ends are among the nodes."""
    ids = {node.key: node.id for node in nodes}
    return [
        ExportEdge(
            **edge.model_dump(include={"id", "type", "strength", "origin", "valid_from", "valid_to"}),
            source=ids[edge.source_key],
            target=ids[edge.target_key],
        )
        for edge in edges
        if edge.source_key in ids and edge.target_key in ids
    ]


def _strip_agents(export: ExportGraph, names: Collection[str]) -> None:
    def is_name(value: object) -> bool:
        return isinstance(value, str) and value in names

    def stripped(value: Any) -> Any:
        if isinstance(value, list):
            return [stripped(inner) for inner in value if not is_name(inner)]
        if isinstance(value, dict):
            return {
                key: stripped(inner)
                for key, inner in value.items()
                if not (key.lower() in _AGENT_KEYS or is_name(key) or is_name(inner))
            }
        return value

    for node in export.nodes:
        node.agents, node.metadata = [], stripped(node.metadata)
        node.stored_by = None
        node.sessions = stripped(node.sessions)
        node.tags = [tag for tag in node.tags if not (tag.startswith(REVIEWED_BY) or is_name(tag))]
    for edge in export.edges:
        edge.origin = None if is_name(edge.origin) else edge.origin
