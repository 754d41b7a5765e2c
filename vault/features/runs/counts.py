"""Counts a graph's nodes without loading them, and only those that the caller may read."""

from vault.access.call import Call
from vault.graph.contents import NodeHeader
from vault.model.graph import Space
from vault.model.runs import GraphCounts
from vault.model.vocabulary import Fate, NodeType


def readable_nodes(call: Call, space: Space) -> list[NodeHeader]:
    now = call.now.timestamp()

    def is_withheld(node: NodeHeader) -> bool:
        is_over = node.is_archived or (node.expires_at is not None and node.expires_at <= now)
        return is_over and (node.fate is Fate.DELETED or not call.caller.is_reviewer)

    nodes = call.graph.contents.headers(space.id)
    return [node for node in nodes if not is_withheld(node) and call.gate.may_read_label(node.label)]


def counts(call: Call, space: Space) -> GraphCounts:
    nodes = readable_nodes(call, space)
    keys = {node.key for node in nodes}
    return GraphCounts(
        nodes=len(nodes),
        edges=sum(map(keys.issuperset, call.graph.contents.edge_ends([space.id]))),
        findings=sum(node.type is NodeType.FINDING for node in nodes),
    )
