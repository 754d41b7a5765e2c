"""Forgetting hides at once, and can be undone until its countdown ends."""

from vault.call import Call
from vault.errors import Conflict
from vault.governance.collection.merging import find_merged, unmerge
from vault.governance.retention.countdown import UNDO_PERIOD
from vault.governance.scope import check_write
from vault.model.graph import ABOUT, Node
from vault.operations.memory import Forgotten, OneMemory, Restored


def forget(call: Call, request: OneMemory) -> Forgotten:
    node = call.gate.find(request.id, forgotten=True)
    if node.forgotten_at is None:
        node = hide(call, node)
    assert node.forgotten_at is not None
    return Forgotten(id=node.id, undo_until=node.forgotten_at + UNDO_PERIOD)


def hide(call: Call, node: Node) -> Node:
    """An entity takes with it the facts that are about it alone."""
    call.gate.check(node)
    check_write(call, call.engine.graph.spaces[node.space], node.id)
    for fact in _own_facts(call, node):
        if call.gate.may_read(fact):
            call.write.update(fact, "forgotten", forgotten_at=call.now)
    return call.write.update(node, "forgotten", forgotten_at=call.now)


def undo(call: Call, request: OneMemory) -> Restored:
    if merged := find_merged(call, request.id):
        return Restored(id=unmerge(call, merged).id)
    node = call.gate.find(request.id, forgotten=True)
    if node.forgotten_at is None:
        raise Conflict("that memory is not forgotten, so there is nothing to undo")
    call.gate.check(call.write.update(node, "unforgotten", forgotten_at=None))
    check_write(call, call.engine.graph.spaces[node.space], node.id)
    for fact in _own_facts(call, node):
        if fact.forgotten_at == node.forgotten_at:
            call.write.update(fact, "unforgotten", forgotten_at=None)
    return Restored(id=node.id)


def _own_facts(call: Call, entity: Node) -> list[Node]:
    graph = call.engine.graph
    keys = [edge.source_key for edge in graph.edges.touching([entity.key], "inbound") if edge.type == ABOUT]
    return [fact for fact in graph.nodes.by_keys(keys) if len(fact.about) == 1]
