"""Taking back the removal or the ending of an edge in a store, by the id that the audit log gives."""

from vault.access.call import Call
from vault.access.scope import check_write
from vault.errors import Conflict
from vault.model.graph import Edge
from vault.model.times import parse_time


def find_edge(call: Call, edge_id: str) -> Edge | None:
    """The edge of a store with this id, if the caller may read both its ends."""
    graph = call.graph
    if edge := graph.edges.get(edge_id):
        space, ends = graph.spaces[edge.space], graph.nodes.by_keys([edge.source_key, edge.target_key])
        if space.kind == "store" and call.gate.may_enter(space) and all(map(call.gate.may_read, ends)):
            return edge
    return None


def restore_edge(call: Call, edge: Edge) -> None:
    graph = call.graph
    check_write(call, graph.spaces[edge.space])
    if edge.removed:
        periods = graph.edges.between(edge.source_key, edge.target_key, edge.type)
        if any(not other.removed and other.valid_from == edge.valid_from for other in periods):
            raise Conflict("that link has been made again, so there is nothing to undo")
        call.write.update_edge(edge, "linked", removed=False)
        return
    stated = [
        c.body.get("valid_to") for c in graph.log.of([edge.id]) if c.action == "add" or "valid_to" in c.body
    ]
    for earlier in reversed(stated):
        end = parse_time(earlier) if earlier else None
        if edge.valid_to is not None and (end is None or end > edge.valid_to):
            call.write.update_edge(edge, "linked", valid_to=end)
            return
    raise Conflict("that link was neither removed nor ended early, so there is nothing to undo")
