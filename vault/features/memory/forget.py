"""Forgetting and undoing it. A memory is hidden at once, and erased later. Several ids go all or none."""

from collections.abc import Iterator
from contextlib import contextmanager

from vault.access.call import Call
from vault.access.merging import find_merged, unmerge
from vault.access.scope import check_write
from vault.errors import Conflict, VaultError
from vault.features.memory.remember import supersede
from vault.features.memory.restore_edge import find_edge, restore_edge
from vault.features.retention.corrections import corrections_after
from vault.governance.lifetimes.countdown import UNDO_PERIOD
from vault.model.graph import ABOUT, Node
from vault.operations.by_name import ID
from vault.operations.memory import Forgotten, OneOrMore, Restored


def forget(call: Call, request: OneOrMore) -> Forgotten:
    hidden = []
    for node_id in request.distinct():
        with _naming(request, node_id):
            node = call.gate.find(node_id, forgotten=True, sessions=True)
            hidden.append(node.forgotten_at or hide(call, node).forgotten_at or call.now)
    return Forgotten(
        id=request.id, ids=request.distinct() if request.ids else [], undo_until=min(hidden) + UNDO_PERIOD
    )


def hide(call: Call, node: Node) -> Node:
    """Forgets a node and, if it is an entity, the facts that are about it alone."""
    call.gate.check(node)
    check_write(call, call.graph.spaces[node.space], node.id)
    for fact in _own_facts(call, node):
        if call.gate.may_read(fact):
            call.write.update(fact, "forgotten", forgotten_at=call.now)
    return call.write.update(node, "forgotten", forgotten_at=call.now)


def undo(call: Call, request: OneOrMore) -> Restored:
    nodes = call.graph.nodes
    were_forgotten = {n.id for n in map(nodes.get, request.distinct()) if n and n.forgotten_at}
    for one_id in request.distinct():
        with _naming(request, one_id):
            if merged := find_merged(call, one_id):
                unmerge(call, merged)
            elif edge := find_edge(call, one_id):
                restore_edge(call, edge)
            elif (node := call.gate.find(one_id, forgotten=True, sessions=True)).forgotten_at:
                _correct_again(call, bring_back(call, node))
            # An entity that was named earlier may have brought it along.
            elif one_id not in were_forgotten:
                raise Conflict("that memory is not forgotten, so there is nothing to undo")
    return Restored(id=request.id, ids=request.distinct() if request.ids else [])


def bring_back(call: Call, node: Node) -> Node:
    restored = call.write.update(node, "unforgotten", forgotten_at=None)
    call.gate.check(restored)
    check_write(call, call.graph.spaces[node.space], node.id)
    for fact in _own_facts(call, node):
        if fact.forgotten_at == node.forgotten_at:
            call.write.update(fact, "unforgotten", forgotten_at=None)
    return restored


def _correct_again(call: Call, node: Node) -> None:
    """A correction that was reverted comes back as a correction, and not beside its original."""
    edges = call.graph.relations.corrections(node.key, "outbound")
    for original in call.graph.nodes.by_keys({edge.target_key for edge in edges if edge.removed}):
        if not (node.superseded_by or original.superseded_by) and call.gate.may_read(original):
            supersede(call, original, _first_correction(call, original, node))


def _first_correction(call: Call, original: Node, latest: Node) -> Node:
    """Where a whole chain was reverted, its first link, so that the chain is again as it was."""
    edges = call.graph.relations.corrections(original.key, "inbound")
    earlier = call.graph.nodes.by_keys({edge.source_key for edge in edges if edge.removed})
    between = (node for node in earlier if latest.id in {each.id for each in corrections_after(call, node)})
    return next(between, latest)


@contextmanager
def _naming(request: OneOrMore, one_id: str) -> Iterator[None]:
    try:
        yield
    except VaultError as error:
        if request.ids is None:
            raise
        # What has not the form of an id is not quoted: it may be the very secret that is to go.
        which = one_id if ID.fullmatch(one_id) else f"id number {request.ids.index(one_id) + 1}"
        raise type(error)(f"{which}: {error.message.rstrip('.')}. Nothing was changed") from None


def _own_facts(call: Call, entity: Node) -> list[Node]:
    graph = call.graph
    keys = [edge.source_key for edge in graph.edges.touching([entity.key], "inbound") if edge.type == ABOUT]
    return [fact for fact in graph.nodes.by_keys(keys) if len(fact.about) == 1]
