"""What becomes of the memories that a correction hides, when it ends or is taken back."""

from vault.access.call import Call
from vault.access.services import Services
from vault.model.caller import KEEPER
from vault.model.graph import AUTOMATIC, SUPERSEDES, Edge, Node


def end_corrections(services: Services) -> bool:
    """Ends each correction whose `ttl` has passed. It comes before every request, and leaves no work."""
    corrections = services.indexes.corrections
    if not corrections.any_ended(services.clock()):
        return False
    with services.db.transaction():
        while corrections.any_ended(services.clock()):
            end, correction_id = corrections.take_ended()
            correction = services.graph.nodes.get(correction_id)
            if correction is not None and correction.ttl_at == end:
                call = Call(services, KEEPER)
                # Dated at the end itself, so that a replica which wakes late overwrites nothing newer.
                call.now = end
                end_correction(call, correction)
    return False


def corrections_after(call: Call, node: Node) -> list[Node]:
    """The chain of corrections that supersede a node, oldest first."""
    chain = {node.id: node}
    while (next_id := node.superseded_by) and next_id not in chain:
        if (successor := call.graph.nodes.get(next_id)) is None:
            break
        node = chain[next_id] = successor
    return list(chain.values())[1:]


def end_correction(call: Call, correction: Node) -> None:
    """Hands what an ending correction hid to the next one or, if it had a `ttl`, reinstates that."""
    for original in call.indexes.corrections.originals(correction.id):
        if correction.superseded_by not in (None, original.id):
            call.write.update(original, "superseded", superseded_by=correction.superseded_by)
            if successor := call.graph.nodes.get(correction.superseded_by or ""):
                call.write.link(successor, original, SUPERSEDES)
        elif correction.ttl_at is not None:
            reinstate(call, original)


def reinstate(call: Call, original: Node) -> Node:
    """Makes a corrected memory current, with a fresh countdown, since nothing could use it meanwhile."""
    for edge in _correcting(call, original):
        call.write.update_edge(edge, "unlinked", removed=True)
    original = call.write.set_local([original], used_at=max(original.used_at, call.now))[0]
    return call.write.update(original, "reinstated", superseded_by=None, superseded_at=None)


def keep_corrected(call: Call, original: Node) -> None:
    """Hides a memory that another replica reinstated, if a correction that it did not know of stands."""
    for correction in call.graph.nodes.by_keys(edge.source_key for edge in _correcting(call, original)):
        if correction.superseded_by is None and not correction.is_gone(call.now):
            call.write.update(
                original, "superseded", superseded_by=correction.id, superseded_at=correction.happened_at
            )
            return


def _correcting(call: Call, original: Node) -> list[Edge]:
    inbound = call.graph.edges.touching([original.key], "inbound")
    return [edge for edge in inbound if (edge.type, edge.origin) == (SUPERSEDES, AUTOMATIC)]
