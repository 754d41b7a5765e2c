"""The part of `Writer` that changes edges."""

from datetime import datetime
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python

from vault.graph.merge import fields_of
from vault.model.graph import AUTOMATIC, Edge, Node
from vault.storage.changes import Action, Fields

if TYPE_CHECKING:
    from vault.call import Call


class EdgeWriter:
    def __init__(self, call: "Call") -> None:
        self._call = call
        self._engine = call.engine
        self._graph = call.engine.graph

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
        periods = self._graph.edges.between(source.key, target.key, edge_type)
        for edge in periods:
            if not edge.removed and (edge.valid_from, edge.valid_to) == (valid_from, valid_to):
                return edge, False
        self._call.require_plain(type=edge_type, origin=origin)
        edge = Edge(
            id=self._graph.ids.id_for("edge", source.id, target.id, edge_type, str(valid_from), len(periods)),
            space=source.space,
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
        self._apply_to_edge(edge, "add", fields_of(edge), "linked")
        return edge, True

    def update_edge(self, edge: Edge, event: str, **fields: object) -> Edge:
        updated = edge.model_copy(update=fields)
        self._apply_to_edge(updated, "set", to_jsonable_python(fields), event)
        return updated

    def move_edges(self, old: Node, new: Node) -> None:
        """Gives `new` a copy of each edge of `old`."""
        edges = self._graph.edges.touching([old.key])
        keys = {key for edge in edges for key in (edge.source_key, edge.target_key)}
        ends = {node.key: node for node in self._graph.nodes.by_keys(keys)} | {old.key: new}
        for edge in edges:
            source, target = ends[edge.source_key], ends[edge.target_key]
            if source.id != target.id:
                terms = edge.model_dump(include={"strength", "origin", "valid_from", "valid_to"})
                self.link(source, target, edge.type, **terms)

    def _apply_to_edge(self, edge: Edge, action: Action, body: Fields, event: str) -> None:
        self._graph.log.append(self._call.author, "edge", edge.id, action, body)
        self._graph.edges.save(edge)
        if edge.origin != AUTOMATIC or action != "add":
            self._call.audit(event, space=edge.space, edge=edge.id, source=edge.source, target=edge.target)
