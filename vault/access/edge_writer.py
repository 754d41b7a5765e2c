"""The part of `Writer` that changes edges."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python

from vault.graph.merge import json_of
from vault.model.events import EventType
from vault.model.graph import AUTOMATIC, Edge, Node, Space
from vault.storage.changes import Action, Fields

if TYPE_CHECKING:
    from vault.access.call import Call


class EdgeWriter:
    def __init__(self, call: "Call") -> None:
        self._call = call
        self._services = call.services
        self._graph = call.graph
        self._plain: set[tuple[str, str]] = set()
        self._announced: set[str] = set()
        self._new_keys: set[int] | None = None
        """The nodes that the batch under way has made."""
        self._drawn: set[tuple[int, int, str]] = set()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Wraps many writes in one transaction, so that what follows each may be done once."""
        self._new_keys = set()
        try:
            with self._graph.log.batch(), self._services.audit.batch():
                yield
        finally:
            self._new_keys, self._drawn = None, set()

    def periods(self, source: Node, target: Node, edge_type: str) -> list[Edge]:
        """Every period of one relation, removed ones included, oldest first."""
        relation, new = (source.key, target.key, edge_type), self._new_keys or ()
        if (source.key in new or target.key in new) and relation not in self._drawn:
            return []
        return self._graph.edges.between(*relation)

    def link(
        self,
        source: Node,
        target: Node,
        edge_type: str,
        *,
        strength: float = 0.5,
        origin: str = AUTOMATIC,
        valid_from: datetime | None = None,
        valid_to: datetime | None = None,
    ) -> tuple[Edge, bool]:
        """Adds an edge unless this period of the relation is there. Also says whether it is new."""
        self._call.require_same_rules()
        for end in (source, target):
            self._call.gate.check_writable(self._graph.spaces[end.space])
        periods = self.periods(source, target, edge_type)
        for edge in periods:
            if not edge.removed and (edge.valid_from, edge.valid_to) == (valid_from, valid_to):
                return edge, False
        if (edge_type, origin) not in self._plain:
            self._call.require_plain(type=edge_type, origin=origin)
            self._plain.add((edge_type, origin))
        edge = Edge(
            id=self._graph.ids.id_for("edge", source.id, target.id, edge_type, str(valid_from), len(periods)),
            space=self.home_of_edge(source, target).id,
            source=source.id,
            target=target.id,
            source_key=source.key,
            target_key=target.key,
            type=edge_type,
            strength=strength,
            origin=origin,
            valid_from=valid_from,
            valid_to=valid_to,
        )
        if self._new_keys:
            self._drawn.add((source.key, target.key, edge_type))
        self._apply_to_edge(edge, "add", json_of(edge), "linked")
        return edge, True

    def home_of_edge(self, source: Node, target: Node) -> Space:
        """The space of its source, unless only its target ties it to a project."""
        ours, theirs = self._graph.spaces[source.space], self._graph.spaces[target.space]
        return theirs if ours.project is None and theirs.project is not None else ours

    def update_edge(self, edge: Edge, event: str, **fields: object) -> Edge:
        updated = edge.model_copy(update=fields)
        self._apply_to_edge(updated, "set", to_jsonable_python(fields), event)
        return updated

    def move_edges(self, old: Node, new: Node) -> None:
        """Gives `new` a copy of each edge of `old`, with its labels masked by today's rules."""
        masked = cache(self._services.classifier.masked)
        edges = self._graph.edges.touching([old.key])
        keys = {key for edge in edges for key in (edge.source_key, edge.target_key)}
        ends = {node.key: node for node in self._graph.nodes.by_keys(keys)} | {old.key: new}
        for edge in edges:
            source, target = ends[edge.source_key], ends[edge.target_key]
            if source.id != target.id:
                terms = edge.model_dump(include={"strength", "valid_from", "valid_to"})
                self.link(source, target, masked(edge.type), origin=masked(edge.origin), **terms)

    def apply_replicated_edge(self, edge: Edge) -> bool:
        """Saves the state that the log already holds for an edge. False while an end has yet to arrive."""
        nodes = self._graph.nodes
        if nodes.was_purged(edge.source) or nodes.was_purged(edge.target):
            self._graph.log.erase([edge.id])
            return True
        source_key, target_key = nodes.key_of(edge.source), nodes.key_of(edge.target)
        if source_key is None or target_key is None:
            return False
        edge.source_key, edge.target_key = source_key, target_key
        edge.key = self._graph.edges.key_of(edge.id) or 0
        self._graph.edges.save(edge)
        return True

    def _delete_edges(self, node: Node) -> list[Edge]:
        """Deletes a node's edges and their history."""
        edges = self._graph.edges.delete_touching(node.key)
        self._graph.log.erase([edge.id for edge in edges])
        return edges

    def _note_run(self, space_id: str) -> None:
        """A run graph remembers which other runs have written to it."""
        space, caller = self._graph.spaces[space_id], self._call.caller
        if (
            space.kind == "run"
            and not caller.is_reviewer
            and caller.run not in (space.run, *space.other_runs)
        ):
            self._graph.spaces.update(self._call.author, space_id, other_runs=[*space.other_runs, caller.run])

    def _apply_to_edge(self, edge: Edge, action: Action, body: Fields | str, event: str) -> None:
        self._call.gate.check_writable(self._graph.spaces[edge.space])
        self._graph.log.append(self._call.author, "edge", edge.id, action, body)
        self._graph.edges.save(edge)
        self._note_run(edge.space)
        if edge.origin != AUTOMATIC or action != "add":
            self._call.audit(event, space=edge.space, edge=edge.id, source=edge.source, target=edge.target)
            self._announce_change(edge.space)

    def _announce_change(self, space_id: str) -> None:
        """Once a transaction, however many edges it writes. A run graph's handlers announce their own."""
        if space_id not in self._announced and self._graph.spaces[space_id].kind == "store":
            self._announced.add(space_id)
            self._call.db.on_commit(self._announced.clear)
            self._call.db.on_rollback(self._announced.clear)
            self._call.publish(EventType.GRAPH_CHANGED, None, space=space_id)
