"""A graph's findings, or their groups. Order and counts come from indexes; only a page is read."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from vault.access.call import Call
from vault.access.cursors import cursor_at, offset_in
from vault.access.gate import Admitted
from vault.errors import NotFound
from vault.features.retention.rows import page
from vault.features.runs.findings.fields import FOUND_IN, file_of, reporters, severity_of
from vault.features.runs.review.selection import GraphFindings
from vault.features.runs.run_graph import find_graph
from vault.indexes.catalog import Mask
from vault.model.graph import Edge, Node, Space
from vault.model.review import GROUPS, SUPERSEDED, FindingGroup, Grouping, ListedFinding, RelatedNode
from vault.model.triage import Status
from vault.model.vocabulary import NodeType
from vault.operations.retention import Paged
from vault.operations.runs.review import FindingsPage, FindingsRequest, OneFinding

_MOST_RELATED = 20


def list_findings(call: Call, request: FindingsRequest) -> FindingsPage:
    space = find_graph(call, request.space)
    graph = GraphFindings(call, space)
    listed, paged = graph.picked(request), Paged(limit=request.limit, cursor=request.cursor)
    groups: list[FindingGroup] = []
    found: list[Node] = []
    if request.by:
        groups, cursor = _groups(call, graph, listed, request.by, paged)
    else:
        found, cursor = page(call, listed, graph.order(), paged)
    counts = np.bincount(graph.group[graph.open], minlength=len(GROUPS)).tolist()
    return FindingsPage(
        findings=[_finding(call, node, graph.replacements) for node in call.gate.admit(found, as_use=False)],
        groups=groups,
        total=int(np.count_nonzero(listed)),
        counts=dict(zip(GROUPS, counts, strict=True)),
        triaged=int(np.count_nonzero(graph.all & ~graph.open & (graph.group != GROUPS.index(SUPERSEDED)))),
        folders=folders_of(call, space),
        next_cursor=cursor,
    )


def show_finding(call: Call, request: OneFinding) -> ListedFinding:
    node = call.gate.find(request.id)
    if node.type is not NodeType.FINDING:
        raise NotFound("id: that is no finding; the Graph section shows other nodes")
    graph = GraphFindings(call, call.graph.spaces[node.space])
    return _finding(call, call.gate.require(node, as_use=False), graph.replacements)


def _groups(
    call: Call, graph: GraphFindings, listed: Mask, by: Grouping, paged: Paged
) -> tuple[list[FindingGroup], str | None]:
    """In the order of their first findings, and among equals the largest first."""
    values, files, order = graph.values(by), graph.values("file"), graph.order()
    keys = np.flatnonzero(listed)
    members: defaultdict[str, list[int]] = defaultdict(list)
    for key in keys[np.argsort(order[keys], kind="stable")].tolist():
        members[values[key]].append(key)
    ranked = sorted(members, key=lambda value: (order[members[value][0]], -len(members[value]), value))
    start = offset_in(paged.cursor)
    shown = [members[value] for value in ranked[start : start + paged.limit]]
    nodes = call.graph.nodes
    ids = {key: node_id for key, node_id, _ in nodes.last_uses_by_key(key for some in shown for key in some)}
    groups = [
        FindingGroup(
            by=by,
            value=values[first.key],
            first=_finding(call, first, graph.replacements),
            ids=[ids[key] for key in some],
            open=int(np.count_nonzero(graph.open[some])),
            files=len({files[key] for key in some} - {""}),
        )
        for first in call.gate.admit(nodes.by_keys(some[0] for some in shown), as_use=False)
        for some in [members[values[first.key]]]
    ]
    end = start + paged.limit
    return groups, cursor_at(end) if end < len(ranked) else None


def _finding(call: Call, node: Admitted, replacements: list[Edge]) -> ListedFinding:
    nodes, line = call.graph.nodes, node.metadata.get("line")

    def by_keys(keys: list[int]) -> list[RelatedNode]:
        return _related(call, nodes.by_keys(keys[:_MOST_RELATED])) if keys else []

    return ListedFinding(
        id=node.id,
        space=node.space,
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


def folders_of(call: Call, space: Space) -> list[str]:
    folders = [seen.path for seen in call.services.checkouts.sightings() if seen.project == space.project]
    here = f"{call.caller.folder}/"
    return sorted(folders, key=lambda folder: (not here.startswith(f"{folder}/"), folder))
