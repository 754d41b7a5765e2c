"""Choosing the node to look from: by its name, or for someone who has named none."""

from collections import Counter

from vault.access.call import Call
from vault.features.explore.spots import spots
from vault.features.explore.windows import edge_types
from vault.model.graph import Node
from vault.model.vocabulary import NodeType
from vault.operations.explore import Named, NameRequest
from vault.text.language.terms import query_terms

_SAMPLE = 400
_CANDIDATES = 20
_NAMES = 1000
_LAST_CHARACTER = "\U0010ffff"


def starting_node(call: Call, space: str | None) -> Node | None:
    """Of the busiest nodes in a sample of edges, the one with the most kinds of edge on both sides."""
    select = "SELECT source, target, removed FROM edges"
    if space:
        ends = call.db.rows(
            f"{select} WHERE space = ? ORDER BY origin DESC, key DESC LIMIT ?", (space, _SAMPLE)
        )
    else:
        ends = call.db.rows(f"{select} ORDER BY key DESC LIMIT ?", (_SAMPLE,))
    busy = Counter(key for *pair, removed in ends if not removed for key in pair)
    nodes = call.graph.nodes

    def appeal(node: Node) -> tuple[int, int]:
        inbound, outbound = (len(edge_types(call, node.key, outgoing)) for outgoing in (False, True))
        return (inbound + 1) * (outbound + 1) * (1 if node.type is NodeType.FACT else 3), busy[node.key]

    candidates = nodes.by_keys(key for key, _ in busy.most_common(_CANDIDATES))
    if readable := call.gate.visible(candidates):
        return max(readable, key=appeal)
    if space:
        others = nodes.where("space = ? AND NOT hidden LIMIT ?", (space, _SAMPLE))
    else:
        others = nodes.where("NOT hidden ORDER BY key DESC LIMIT ?", (_SAMPLE,))
    return next(filter(call.gate.may_read, others), None)


def find(call: Call, request: NameRequest) -> Named:
    """An id, then names that start with the text, names that hold it, and memories with its words."""
    text, space = request.text.strip(), request.space
    folded = text.casefold()
    keys = call.db.column("SELECT key FROM nodes WHERE id = ?", (text,))
    keys += _in_space(
        call,
        "SELECT key, space FROM nodes WHERE name >= ? AND name < ? ORDER BY name",
        (folded, folded + _LAST_CHARACTER),
        space,
    )
    keys += _holding(call, folded, space)
    if terms := query_terms(text):
        keys += _in_space(
            call,
            """SELECT key, space FROM node_terms CROSS JOIN nodes ON key = node_terms.rowid
            WHERE node_terms MATCH ? ORDER BY node_terms.rowid DESC""",
            # A term holds no quote, so none of the text can become syntax.
            (" ".join(f'"{term}"' for term in terms),),
            space,
        )
    nodes = call.graph.nodes.by_keys(list(dict.fromkeys(keys))[: request.limit * 4])
    return Named(nodes=list(spots(call, call.gate.visible(nodes)[: request.limit]).values()))


def _in_space(call: Call, query: str, parameters: tuple[str, ...], space: str | None) -> list[int]:
    rows = call.db.rows(f"{query} LIMIT {_NAMES}", parameters)
    return [key for key, home in rows if space in (None, home)]


def _holding(call: Call, folded: str, space: str | None) -> list[int]:
    """No index finds the middle of a name, so only so many names are looked at."""
    if space is None:
        rows = call.db.rows(
            "SELECT key, name FROM nodes WHERE name > '' ORDER BY name LIMIT ?", (_NAMES * 5,)
        )
    else:
        query = "SELECT key, name FROM nodes WHERE space = ? AND type = ? AND hidden = 0 ORDER BY key DESC"
        named = [kind.value for kind in NodeType if kind is not NodeType.FACT]
        rows = [row for kind in named for row in call.db.rows(f"{query} LIMIT ?", (space, kind, _NAMES))]
    words = folded.split()
    return [key for key, name in rows if name and all(word in name for word in words)]
