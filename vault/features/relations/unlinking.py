"""Ending and removing edges. An edge that the caller may not read is neither changed nor counted."""

from datetime import UTC, datetime

from vault.access.call import Call
from vault.access.scope import check_write, stores_to_read, stores_written_to
from vault.errors import Invalid
from vault.features.relations.endpoints import Endpoints, has_type, require_known_type
from vault.model.graph import AUTOMATIC, Edge
from vault.model.times import day_of, first_moment
from vault.operations.base import Scoped
from vault.operations.relations import (
    Invalidated,
    InvalidateRequest,
    Removed,
    UnlinkByOriginRequest,
    UnlinkRequest,
)


def unlink(call: Call, request: UnlinkRequest) -> Removed:
    edges, notes = _between(call, request)
    _change(call, edges, "unlinked", removed=True)
    return Removed(removed=len(edges), notes=notes)


def unlink_by_origin(call: Call, request: UnlinkByOriginRequest) -> Removed:
    stores = (space.id for space in stores_to_read(call, request))
    drawn = call.graph.relations.of_origin(stores, request.origin)
    edges, notes = _in_scope(call, request, [arc.edge for arc in Endpoints(call).readable(drawn)])
    _change(call, edges, "unlinked", removed=True)
    return Removed(removed=len(edges), notes=notes)


def invalidate(call: Call, request: InvalidateRequest) -> Invalidated:
    edges, notes = _between(call, request)
    end = request.valid_to or _today(call, edges)
    lasting = [edge for edge in edges if edge.valid_to is None or edge.valid_to > end]
    if any(edge.valid_from and edge.valid_from > end for edge in lasting):
        raise Invalid("valid_to: must be at or after the edge's valid_from; use unlink if it never held")
    _change(call, lasting, "invalidated", valid_to=end)
    return Invalidated(updated=len(lasting), valid_to=end, notes=notes)


def _today(call: Call, edges: list[Edge]) -> datetime:
    """The caller's date. It is this moment instead, if that lies ahead or the relation has changed since."""
    now = call.now
    midnight = min(now, first_moment(day_of(now, call.zone), UTC))
    bounds = (bound for edge in edges for bound in (edge.valid_from, edge.valid_to) if bound)
    return now if any(midnight < bound <= now for bound in bounds) else midnight


def _between(call: Call, request: UnlinkRequest) -> tuple[list[Edge], list[str]]:
    ends = Endpoints(call)
    sources, targets = ends.find("source", request.source), ends.find("target", request.target)
    edges = [
        edge
        for edge in call.graph.relations.from_to((n.key for n in sources), (n.key for n in targets))
        # The edges that Lockleaf draws go only when their type is named.
        if has_type(edge, request.rel_type) and (request.rel_type or edge.origin != AUTOMATIC)
    ]
    if not edges:
        require_known_type(request.rel_type)
    # An id says which store is meant.
    ids = (request.source, request.target)
    return _in_scope(call, request, edges, *(node.space for node in (*sources, *targets) if node.id in ids))


def _in_scope(call: Call, scope: Scoped, edges: list[Edge], *also: str) -> tuple[list[Edge], list[str]]:
    stores = {*also, *(space.id for space in stores_written_to(call, scope))}
    inside = [edge for edge in edges if edge.space in stores]
    left = len(edges) - len(inside)
    note = f"Matching edges left alone in other stores: {left}. Give their location and context."
    return inside, [note] if left else []


def _change(call: Call, edges: list[Edge], event: str, **fields: object) -> None:
    for space_id in {edge.space for edge in edges}:
        check_write(call, call.graph.spaces[space_id])
    for edge in edges:
        call.write.update_edge(edge, event, **fields)
