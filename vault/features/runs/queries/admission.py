"""Admits the nodes of a query's answer, once for each state of a node."""

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.runs.findings.fields import edge_view
from vault.model.graph import Edge, Node
from vault.model.runs import GraphEdge


class AdmissionCache:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._admitted: dict[int, tuple[Node, Admitted]] = {}

    def admit(self, node: Node) -> Admitted:
        if id(node) not in self._admitted:
            with self._call.db.transaction(durable=False):
                # In a run graph the countdown runs from creation, so there is no use to record.
                self._admitted[id(node)] = node, self._call.gate.require(node, as_use=False)
        return self._admitted[id(node)][1]

    def edge(self, edge: Edge, one_end: Node, other_end: Node) -> GraphEdge:
        source, target = (one_end, other_end) if edge.source == one_end.id else (other_end, one_end)
        return edge_view(edge, self.admit(source), self.admit(target))


def next_offset(offset: int, limit: int, total: int) -> int | None:
    return offset + limit if offset + limit < total else None
