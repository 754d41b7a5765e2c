"""A graph's findings, the most severe first. Order and counts come from indexes; only a page is read."""

from collections.abc import Iterable

import numpy as np

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.retention.rows import page
from vault.features.runs.findings.fields import FOUND_IN, file_of, reporters, severity_of
from vault.features.runs.findings.lookup import keys_found_in, labelled
from vault.features.runs.run_graph import find_graph
from vault.graph.facets import metadata_facet
from vault.model.graph import SUPERSEDES, Edge, Node, Space
from vault.model.review import GROUPS, SUPERSEDED, UNRATED, ListedFinding, RelatedNode
from vault.model.triage import Status
from vault.model.vocabulary import Fate, NodeType, Severity
from vault.operations.retention import Paged
from vault.operations.runs.review import FindingsPage, FindingsRequest

_MOST_RELATED = 20


def list_findings(call: Call, request: FindingsRequest) -> FindingsPage:
    space, catalog, nodes = find_graph(call, request.space), call.indexes.catalog, call.graph.nodes
    live = catalog.in_spaces([space.id]) & ~catalog.due(call.now, Fate.DELETED)
    listed = live & catalog.mask_of(call.graph.contents.keys([space.id], NodeType.FINDING))
    edges = call.graph.contents.edges([space.id], SUPERSEDES)
    replacements = [edge for edge in edges if edge.is_valid(call.now) and live[edge.source_key]]
    group = np.full(len(catalog), GROUPS.index(UNRATED), np.float64)
    for severity in Severity:
        keys = nodes.keys_with(*metadata_facet("severity", severity.value), [space.id])
        group[keys] = GROUPS.index(severity)
    group[[edge.target_key for edge in replacements]] = GROUPS.index(SUPERSEDED)
    counts = np.bincount(group[listed].astype(np.intp), minlength=len(GROUPS)).tolist()
    if request.group:
        listed &= group == (GROUPS.index(request.group) if request.group in GROUPS else -1)
    if request.file:
        listed &= catalog.mask_of(_keys_in_file(call, space, request.file))
    found, cursor = page(call, listed, group, Paged(limit=request.limit, cursor=request.cursor))
    return FindingsPage(
        findings=[_finding(call, node, replacements) for node in call.gate.admit(found, as_use=False)],
        total=int(np.count_nonzero(listed)),
        counts=dict(zip(GROUPS, counts, strict=True)),
        folders=_folders(call, space),
        next_cursor=cursor,
    )


def _keys_in_file(call: Call, space: Space, file: str) -> list[int]:
    linked = keys_found_in(call, labelled(call, [space.id], file))
    return linked + call.graph.nodes.keys_with(*metadata_facet("file", file), [space.id])


def _finding(call: Call, node: Admitted, replacements: list[Edge]) -> ListedFinding:
    nodes, line = call.graph.nodes, node.metadata.get("line")

    def by_keys(keys: list[int]) -> list[RelatedNode]:
        return _related(call, nodes.by_keys(keys[:_MOST_RELATED])) if keys else []

    return ListedFinding(
        id=node.id,
        label=node.text,
        level=node.level,
        severity=severity_of(node),
        status=Status.of(node.metadata),
        file=file_of(node) or _linked_file(call, node),
        line=None if line is None else str(line),
        agents=reporters(node),
        created_at=node.created_at,
        metadata=node.metadata,
        merged=_related(call, _merged_nodes(call, node)),
        supersedes=by_keys([edge.target_key for edge in replacements if edge.source_key == node.key]),
        superseded_by=by_keys([edge.source_key for edge in replacements if edge.target_key == node.key]),
        inferred_from=_related(call, nodes.sources_of(node)) if node.derived_from else [],
    )


def _related(call: Call, nodes: Iterable[Node]) -> list[RelatedNode]:
    shown = call.gate.admit(list(nodes)[:_MOST_RELATED], as_use=False)
    return [RelatedNode(id=node.id, label=node.text, agents=reporters(node)) for node in shown]


def _merged_nodes(call: Call, node: Node) -> list[Node]:
    """The nodes that were merged into this one, directly or not. The gate judges each as if unmerged."""
    nodes, found = call.graph.nodes, [node]
    for survivor in found:
        if len(found) <= _MOST_RELATED and (
            keys := nodes.keys_with("merged_into", survivor.id, [node.space])
        ):
            found.extend(nodes.by_keys(keys[:_MOST_RELATED]))
    return [each.model_copy(update={"merged_into": None}) for each in found[1:] if not each.placeholder]


def _linked_file(call: Call, node: Node) -> str | None:
    edges = call.graph.contents.edges_at("source", [node.key], FOUND_IN)
    keys = [edge.target_key for edge in edges if edge.is_valid(call.now)]
    places = call.gate.admit(call.graph.nodes.by_keys(keys[:1]), as_use=False)
    return next((file_of(place) or place.text for place in places), None)


def _folders(call: Call, space: Space) -> list[str]:
    folders = [seen.path for seen in call.services.checkouts.sightings() if seen.project == space.project]
    here = f"{call.caller.folder}/"
    return sorted(folders, key=lambda folder: (not here.startswith(f"{folder}/"), folder))
