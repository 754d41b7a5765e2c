"""The part of `Writer` that changes edges."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import to_jsonable_python

from vault.graph.edges import Relation
from vault.graph.merge import json_of
from vault.model.events import EventType
from vault.model.graph import AUTOMATIC, Edge, Node, Space

if TYPE_CHECKING:
    from vault.access.call import Call

AT_ONCE = 256
"""A long list is written in parts, since readers get their turn only between statements."""


class Link(NamedTuple):
    """An edge to draw."""

    source: Node
    target: Node
    type: str
    strength: float = 0.5
    origin: str = AUTOMATIC
    valid_from: datetime | None = None
    valid_to: datetime | None = None

    @property
    def relation(self) -> Relation:
        return self.source.key, self.target.key, self.type


class EdgeWriter:
    def __init__(self, call: "Call") -> None:
        self._call = call
        self._services = call.services
        self._graph = call.graph
        self._plain: set[tuple[str, str]] = set()
        self._announced: set[str] = set()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Wraps many writes in one transaction, so that what follows each may be done once."""
        with self._graph.log.batch(), self._services.audit.batch():
            yield

    def link(self, source: Node, target: Node, edge_type: str, **terms: Any) -> tuple[Edge, bool]:
        return self.link_all([Link(source, target, edge_type, **terms)])[0]

    def link_all(self, links: Sequence[Link]) -> list[tuple[Edge, bool]]:
        """Adds each edge unless that period of its relation is there. Also says whether it is new."""
        parts = (links[start : start + AT_ONCE] for start in range(0, len(links), AT_ONCE))
        return [outcome for part in parts for outcome in self._link_part(part)]

    def _link_part(self, links: Sequence[Link]) -> list[tuple[Edge, bool]]:
        self._call.require_same_rules()
        homes: dict[tuple[str, str], str] = {}
        relations = [link.relation for link in links]
        known, outcomes = self._graph.edges.periods(relations), []
        for link, relation in zip(links, relations, strict=True):
            if (spaces := (link.source.space, link.target.space)) not in homes:
                for space_id in spaces:
                    self._call.gate.check_writable(self._graph.spaces[space_id])
                homes[spaces] = self.home_of_edge(link.source, link.target).id
            periods = known[relation]
            for edge in periods:
                if not edge.removed and (edge.valid_from, edge.valid_to) == (link.valid_from, link.valid_to):
                    outcomes.append((edge, False))
                    break
            else:
                periods.append(self._edge(link, homes[spaces], len(periods)))
                outcomes.append((periods[-1], True))
        if new := [edge for edge, is_new in outcomes if is_new]:
            self._graph.log.append_all(self._call.author, "edge", "add", [(e.id, json_of(e)) for e in new])
            self._graph.edges.insert(new)
            for space_id in dict.fromkeys(edge.space for edge in new):
                self._note_run(space_id)
            self._report([edge for edge in new if edge.origin != AUTOMATIC], "linked")
        return outcomes

    def _edge(self, link: Link, space_id: str, earlier_periods: int) -> Edge:
        source, target, edge_type, strength, origin, valid_from, valid_to = link
        if (edge_type, origin) not in self._plain:
            self._call.require_plain(type=edge_type, origin=origin)
            self._plain.add((edge_type, origin))
        return Edge(
            id=self._graph.ids.id_for(
                "edge", source.id, target.id, edge_type, str(valid_from), earlier_periods
            ),
            space=space_id,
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

    def home_of_edge(self, source: Node, target: Node) -> Space:
        """The space of its source, unless only its target ties it to a project."""
        ours, theirs = self._graph.spaces[source.space], self._graph.spaces[target.space]
        return theirs if ours.project is None and theirs.project is not None else ours

    def update_edge(self, edge: Edge, event: str, **fields: object) -> Edge:
        updated = edge.model_copy(update=fields)
        self._call.gate.check_writable(self._graph.spaces[updated.space])
        self._graph.log.append(self._call.author, "edge", edge.id, "set", to_jsonable_python(fields))
        self._graph.edges.save(updated)
        self._note_run(updated.space)
        self._report([updated], event)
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

    def _report(self, edges: Sequence[Edge], event: str) -> None:
        for edge in edges:
            self._call.audit(event, space=edge.space, edge=edge.id, source=edge.source, target=edge.target)
        for space_id in dict.fromkeys(edge.space for edge in edges):
            self._announce_change(space_id)

    def _announce_change(self, space_id: str) -> None:
        """Once a transaction, however many edges it writes. A run graph's handlers announce their own."""
        if space_id not in self._announced and self._graph.spaces[space_id].kind == "store":
            self._announced.add(space_id)
            self._call.db.on_commit(self._announced.clear)
            self._call.db.on_rollback(self._announced.clear)
            self._call.publish(EventType.GRAPH_CHANGED, None, space=space_id)
