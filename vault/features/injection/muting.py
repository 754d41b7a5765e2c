"""Muting: the hook stops offering a memory or a session. Whoever asks for it still gets it."""

from vault.access.call import Call
from vault.model.graph import Node
from vault.operations.base import Done
from vault.operations.retention import SomeMemories


def set_muted(call: Call, request: SomeMemories, *, muted: bool) -> Done:
    for node_id in dict.fromkeys(request.ids):
        node = call.gate.find(node_id, forgotten=not muted, sessions=True)
        if node.muted != muted:
            call.write.override(node, "muted" if muted else "unmuted", muted=muted)
    return Done()


def muted_nodes(call: Call) -> list[Node]:
    """Those in the caller's reach. Inside a transaction."""
    gate, nodes = call.gate, call.graph.nodes
    spaces = [s.id for s in call.graph.spaces if s.kind == "store" or gate.may_enter_sessions(s)]
    return nodes.by_keys(nodes.keys_with("muted", "yes", spaces))
