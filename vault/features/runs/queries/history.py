"""A run graph's past, folded from the change log.

Only nodes that the caller may read today have a past, so what was purged or has expired has none. Each
old state is classified by today's rules, and is never less restricted than the node now is.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from vault.access.call import Call
from vault.features.runs.findings.lookup import all_nodes
from vault.features.runs.run_graph import RunGraph
from vault.graph.merge import states
from vault.model.graph import Edge, Node
from vault.model.vocabulary import strictest
from vault.storage.changes import Change, Fields

_BATCH = 500

SubjectT = TypeVar("SubjectT", Node, Edge)


@dataclass(frozen=True)
class Version(Generic[SubjectT]):
    change: Change
    state: SubjectT | None
    """None for a state that the caller may not read."""


class GraphHistory:
    def __init__(self, call: Call, graph: RunGraph) -> None:
        self._call = call
        self.nodes: dict[str, list[Version[Node]]] = {}
        self.edges: dict[str, list[Version[Edge]]] = {}
        for batch in all_nodes(call, graph):
            with call.db.transaction(durable=False):
                self._read_nodes([node for node in batch if call.gate.may_read(node)])
        with call.db.transaction(durable=False):
            ids = call.graph.contents.edge_ids_with_removed(graph.space_ids)
        for start in range(0, len(ids), _BATCH):
            with call.db.transaction(durable=False):
                self._read_edges(ids[start : start + _BATCH])

    def node_at(self, node_id: str, moment: datetime | None) -> Node | None:
        return _state_at(self.nodes.get(node_id, []), moment)

    def at(self, moment: datetime | None) -> tuple[dict[str, Node], dict[str, Edge]]:
        """The nodes and edges at that moment, by id. None is the time before the graph began."""
        nodes = {node_id: node for node_id in self.nodes if (node := self.node_at(node_id, moment))}
        states = [edge for versions in self.edges.values() if (edge := _state_at(versions, moment))]
        held = [edge for edge in states if moment and not edge.removed and edge.is_valid(moment)]
        return nodes, {edge.id: edge for edge in held if edge.source in nodes and edge.target in nodes}

    def _read_nodes(self, nodes: list[Node]) -> None:
        changes = self._changes_of(node.id for node in nodes)
        for today in nodes:
            *earlier, latest = changes[today.id]
            past = [Version(change, self._gated(fields, today)) for change, fields in _states(earlier)]
            self.nodes[today.id] = [*past, Version(latest, self._call.gate.redacted(today))]

    def _gated(self, fields: Fields, today: Node) -> Node | None:
        then = Node.model_validate(fields)
        as_today = {"level": strictest(then.level, today.level), "author": today.author}
        then = then.model_copy(update=today.local_fields() | as_today)
        # The sweep that follows a change of policy reaches only what nodes hold now.
        screened = self._call.classifier.rescreen(then, self._call.graph.spaces[then.space])
        level = strictest(then.level, screened.read_level)
        then = then.model_copy(update=screened.visible.content_fields() | {"level": level})
        return next(iter(self._call.gate.visible([then])), None)

    def _read_edges(self, ids: list[str]) -> None:
        for edge_id, changes in self._changes_of(ids).items():
            self.edges[edge_id] = [Version(c, Edge.model_validate(fields)) for c, fields in _states(changes)]

    def _changes_of(self, subjects: Iterable[str]) -> dict[str, list[Change]]:
        changes = defaultdict(list)
        for change in self._call.graph.log.of(list(subjects)):
            changes[change.subject].append(change)
        return changes


def _states(changes: list[Change]) -> Iterator[tuple[Change, Fields]]:
    return ((change, state) for change, state in states(changes) if state is not None)


def _state_at(versions: list[Version[SubjectT]], moment: datetime | None) -> SubjectT | None:
    return next((v.state for v in reversed(versions) if moment and v.change.at <= moment), None)
