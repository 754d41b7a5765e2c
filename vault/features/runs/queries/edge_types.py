"""Which edge types a query or a rule may name in a run graph."""

from collections.abc import Collection

from vault.access.call import Call
from vault.features.runs.run_graph import RunGraph
from vault.operations.runs.findings import EDGE_TYPES

# The last is only ever inferred, but asking for it before any rule has run is no mistake.
_STANDARD = (*EDGE_TYPES, "risk_propagation")


def check_edge_types(call: Call, graph: RunGraph, names: Collection[str], also: Collection[str] = ()) -> None:
    """Raises ValueError for a type that is neither standard nor on an edge that the caller can see."""
    known = list(dict.fromkeys([*_STANDARD, *also]))
    for name in names:
        if name not in known and not _is_in_use(call, graph, name):
            raise ValueError(f"an edge type must be one of {', '.join(known)}, or one that this graph has")


def _is_in_use(call: Call, graph: RunGraph, name: str) -> bool:
    with call.db.transaction(durable=False):
        pairs = call.graph.contents.edge_ends(graph.space_ids, name)
        return any(all(map(call.gate.may_read, call.graph.nodes.by_keys(ends))) for ends in pairs)
