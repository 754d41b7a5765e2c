"""Finds a node to explore from: by its name or, without one, a well-connected node."""

from collections import Counter

from vault.access.call import Call
from vault.features.explore.drawn_nodes import drawn_nodes
from vault.model.graph import Node
from vault.model.vocabulary import NodeType
from vault.operations.explore import NameMatches, NameRequest
from vault.text.language.terms import query_terms

_CANDIDATES = 20


def starting_node(call: Call, space: str | None) -> Node | None:
    """Of the busiest nodes in a sample of edges, the one with the most kinds of edge on both sides."""
    nodes, windows = call.graph.nodes, call.graph.windows
    busy = Counter(windows.sample_of_ends(space))

    def appeal(node: Node) -> tuple[int, int]:
        inbound, outbound = (len(windows.edge_types(node.key, outgoing)) for outgoing in (False, True))
        return (inbound + 1) * (outbound + 1) * (1 if node.type is NodeType.FACT else 3), busy[node.key]

    candidates = nodes.by_keys(key for key, _ in busy.most_common(_CANDIDATES))
    if readable := call.gate.visible(candidates):
        return max(readable, key=appeal)
    return next(filter(call.gate.may_read, nodes.by_keys(windows.sample_of_nodes(space))), None)


def find(call: Call, request: NameRequest) -> NameMatches:
    """An id, then names that start with the text, names that hold it, and memories with its words."""
    text, space, windows = request.text.strip(), request.space, call.graph.windows
    keys = [node.key] if (node := call.graph.nodes.get(text)) and not node.session_id else []
    keys += windows.names_starting(text.casefold(), space)
    keys += windows.names_holding(text.casefold().split(), space)
    if terms := query_terms(text):
        keys += windows.newest_with_terms(terms, space)
    nodes = call.graph.nodes.by_keys(list(dict.fromkeys(keys))[: request.limit * 4])
    return NameMatches(nodes=list(drawn_nodes(call, call.gate.visible(nodes)[: request.limit]).values()))
