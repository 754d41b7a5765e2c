"""The three ways to read a history: a snapshot, a diff and a timeline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypeVar

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.access.pattern.conditions import metadata_of
from vault.errors import Invalid
from vault.features.runs.findings.fields import node_view, reporters
from vault.features.runs.queries.admission import AdmissionCache, next_offset
from vault.features.runs.queries.history import GraphHistory
from vault.model.graph import SUPERSEDES, Edge, Node
from vault.model.runs import GraphEdge
from vault.model.times import bounds
from vault.operations.runs.queries import ChangedNode, QueryAnswer, Temporal, TemporalFilter, TimelineEvent
from vault.patterns import compile_pattern
from vault.storage.changes import Change

ItemT = TypeVar("ItemT")
Wanted = Callable[[Node], bool]


def read_filter(node_filter: TemporalFilter) -> Wanted:
    try:
        pattern = compile_pattern(node_filter.label_pattern or "")
    except ValueError as error:
        raise Invalid(f"temporal.node_filter.label_pattern: {error}") from None
    return lambda node: node_filter.type in (None, node.type) and pattern.search(node.text) is not None


class _Event(NamedTuple):
    change: Change
    event: Literal["added", "modified", "superseded", "linked", "unlinked"]
    node: Node
    before: Node | None = None
    edge: tuple[Edge, Node, Node] | None = None


class TemporalQuery:
    def __init__(self, call: Call, history: GraphHistory, asked: Temporal, wanted: Wanted) -> None:
        self._history = history
        self._asked = asked
        self._wanted = wanted
        self._admissions = AdmissionCache(call)
        self._start, end = bounds(asked.start, asked.at or asked.to, call.zone)
        if self._start and end and end < self._start:
            raise Invalid("temporal: to is before from; swap them")
        self._end = end or call.now

    def snapshot(self) -> QueryAnswer:
        nodes, edges = self._history.at(self._end)
        successors = _successors(edges.values(), nodes)
        found = list(filter(self._wanted, nodes.values()))
        page = self._page(found)
        shown = {node.id for node in page}
        return self._answer(
            len(found),
            at=self._end,
            nodes=[self._view(node, successors=successors[node.id]) for node in page],
            edges=self._edge_views([edge for edge in edges.values() if edge.source in shown], nodes),
        )

    def diff(self) -> QueryAnswer:
        old_nodes, old_edges = self._history.at(self._start)
        nodes, edges = self._history.at(self._end)
        new_edges = [edge for edge in edges.values() if edge.id not in old_edges]
        ended = [edge for edge in old_edges.values() if edge.id not in edges]
        successors = _successors(new_edges, nodes)
        found = list(filter(self._wanted, nodes.values()))
        added = [node for node in found if _is_new(old_nodes.get(node.id), node)]
        kept = [(old_nodes[node.id], node) for node in found if not _is_new(old_nodes.get(node.id), node)]
        modified = [(old, new) for old, new in kept if _differing(old, new)]
        superseded = [node for node in found if successors[node.id]]
        linked, unlinked = self._touching(new_edges, nodes), self._touching(ended, old_nodes)
        return self._answer(
            max(len(added), len(modified), len(superseded), len(linked), len(unlinked)),
            total=len(added) + len(modified) + len(superseded),
            start=self._start,
            to=self._end,
            added=[self._view(node) for node in self._page(added)],
            modified=[self._view(new, before=old) for old, new in self._page(modified)],
            superseded=[self._view(node, successors=successors[node.id]) for node in self._page(superseded)],
            edges_added=self._edge_views(self._page(linked), nodes),
            edges_removed=self._edge_views(self._page(unlinked), old_nodes),
        )

    def timeline(self) -> QueryAnswer:
        events = [e for e in (*self._of_nodes(), *self._of_edges()) if self._covers(e.change.at)]
        events.sort(key=lambda event: (event.change.stamp, event.change.replica))
        shown = [
            TimelineEvent(
                at=change.at,
                event=event,
                agent=change.agent,
                node=self._view(node, before),
                edge=self._admissions.edge(*edge) if edge else None,
            )
            for change, event, node, before, edge in self._page(events)
        ]
        return self._answer(len(events), start=self._start, to=self._end, events=shown)

    def _of_nodes(self) -> Iterator[_Event]:
        for versions in self._history.nodes.values():
            before = None
            for version in versions:
                if (node := version.state) and self._wanted(node):
                    if before is None or _is_new(before, node):
                        yield _Event(version.change, "added", node)
                    elif _differing(before, node):
                        yield _Event(version.change, "modified", node, before)
                    before = node

    def _of_edges(self) -> Iterator[_Event]:
        for versions in self._history.edges.values():
            was_open = False
            for version in versions:
                edge, change = version.state, version.change
                assert edge is not None
                is_open = not edge.removed and (edge.valid_to is None or version is versions[0])
                source, target = (self._history.node_at(end, change.at) for end in (edge.source, edge.target))
                if source and target and is_open != was_open:
                    if is_open and edge.type == SUPERSEDES:
                        if self._wanted(target):
                            yield _Event(change, "superseded", target, edge=(edge, source, target))
                    elif self._wanted(source):
                        event: Literal["linked", "unlinked"] = "linked" if is_open else "unlinked"
                        yield _Event(change, event, source, edge=(edge, source, target))
                was_open = is_open

    def _covers(self, moment: datetime) -> bool:
        return (self._start or moment) <= moment <= self._end

    def _touching(self, edges: list[Edge], nodes: dict[str, Node]) -> list[Edge]:
        return [e for e in edges if self._wanted(nodes[e.source]) or self._wanted(nodes[e.target])]

    def _page(self, items: list[ItemT]) -> list[ItemT]:
        return items[self._asked.offset : self._asked.offset + self._asked.limit]

    def _answer(self, longest: int, **fields: Any) -> QueryAnswer:
        following = next_offset(self._asked.offset, self._asked.limit, longest)
        return QueryAnswer(mode=self._asked.mode, next_offset=following, **{"total": longest} | fields)

    def _view(self, node: Node, before: Node | None = None, successors: Iterable[Node] = ()) -> ChangedNode:
        admit = self._admissions.admit
        shown = admit(node)
        return ChangedNode(
            **dict(node_view(shown)) | {"metadata": metadata_of(shown)},
            changes=_changes(admit(before), shown) if before else None,
            superseded_by=[admit(successor).text for successor in successors] or None,
        )

    def _edge_views(self, edges: list[Edge], nodes: dict[str, Node]) -> list[GraphEdge]:
        return [self._admissions.edge(edge, nodes[edge.source], nodes[edge.target]) for edge in edges]


def _is_new(old: Node | None, new: Node) -> bool:
    """A name that an edge only mentioned counts as added again once it is really described."""
    return old is None or (old.placeholder and not new.placeholder)


def _successors(edges: Iterable[Edge], nodes: dict[str, Node]) -> defaultdict[str, list[Node]]:
    successors = defaultdict(list)
    for edge in edges:
        if edge.type == SUPERSEDES:
            successors[edge.target].append(nodes[edge.source])
    return successors


def _differing(old: Node, new: Node) -> list[str]:
    before, after = _fields(old), _fields(new)
    return [name for name in before | after if before.get(name) != after.get(name)]


def _changes(old: Admitted, new: Admitted) -> dict[str, dict[str, Any]]:
    before, after = _fields(old), _fields(new)
    return {name: {"from": before.get(name), "to": after.get(name)} for name in _differing(old, new)}


def _fields(node: Node) -> dict[str, Any]:
    metadata = {f"metadata.{key}": value for key, value in node.metadata.items()}
    return {"type": node.type, "label": node.text, "agents": reporters(node), **metadata}
