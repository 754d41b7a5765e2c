"""What lies within a few edges of a node. No path leads through a node that the caller may not read."""

from vault.access.call import Call
from vault.access.cursors import cursor_at, offset_in
from vault.features.runs.findings.fields import edge_view, node_view
from vault.features.runs.findings.lookup import labelled, survivor_of
from vault.features.runs.findings.paths import PathNormaliser
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.model.graph import Edge, Node
from vault.operations.runs.reads import Neighbor, Neighbors, NeighborsRequest

_BATCH = 200


def neighbors(call: Call, request: NeighborsRequest) -> Neighbors:
    graph = open_graph(call, request.graph_id)
    starts = _starts(call, graph, request.node_label)
    first = len(starts) + offset_in(request.cursor)
    end = first + request.limit
    reached, edges = _walk(call, graph, starts, request, most=end + 1)
    places = {node.key: place for place, (node, _) in enumerate(reached)}
    # An edge comes on the page of its later end, so the pages together hold each edge once.
    on_page = range(first if request.cursor else 0, end)
    edges = [edge for edge in edges if max(places[edge.source_key], places[edge.target_key]) in on_page]
    ends = {key for edge in edges for key in (edge.source_key, edge.target_key)}
    named = [n for n, depth in reached if depth == 0 or n.key in ends or places[n.key] in on_page]
    shown = {node.key: node for node in call.gate.admit(named, as_use=False)}
    return Neighbors(
        start=[node_view(shown[node.key]) for node in starts],
        nodes=[Neighbor(**dict(node_view(shown[n.key])), depth=depth) for n, depth in reached[first:end]],
        edges=[edge_view(edge, shown[edge.source_key], shown[edge.target_key]) for edge in edges],
        next_cursor=cursor_at(end - len(starts)) if len(reached) > end else None,
    )


def _walk(
    call: Call, graph: RunGraph, starts: list[Node], request: NeighborsRequest, most: int
) -> tuple[list[tuple[Node, int]], list[Edge]]:
    """Breadth first, until it has `most` nodes. Also gives the edges that it met between them."""
    reached = {node.key: (node, 0) for node in starts}
    met: dict[int, Edge] = {}
    frontier = list(reached)
    for depth in range(1, request.depth + 1):
        touching = call.graph.edges.touching(frontier, request.direction)
        edges = [edge for edge in touching if edge.space in graph.space_ids and edge.is_valid(call.now)]
        met |= {edge.key: edge for edge in edges}
        ends = (key for edge in edges for key in (edge.source_key, edge.target_key))
        keys, frontier = list(dict.fromkeys(key for key in ends if key not in reached)), []
        for start in range(0, len(keys), _BATCH):
            if len(reached) >= most:
                break
            nodes = call.gate.visible(call.graph.nodes.by_keys(keys[start : start + _BATCH]))
            for node in nodes[: most - len(reached)]:
                reached[node.key] = (node, depth)
                frontier.append(node.key)
    between = [edge for edge in met.values() if edge.source_key in reached and edge.target_key in reached]
    return list(reached.values()), between


def _starts(call: Call, graph: RunGraph, name: str) -> list[Node]:
    node = call.graph.nodes.get(name.strip())
    if node and node.space in graph.space_ids:
        return call.gate.visible([survivor_of(call, node)])
    return labelled(call, graph.space_ids, PathNormaliser(call).label(name), any_case=True)
