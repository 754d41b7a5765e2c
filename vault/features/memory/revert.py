"""Taking a correction back: the original returns, and the correction is forgotten."""

from vault.access.call import Call
from vault.access.scope import check_write
from vault.errors import Conflict, Denied, NotFound
from vault.features.memory.forget import bring_back, hide
from vault.features.retention.corrections import corrections_after, reinstate
from vault.features.retention.rows import can_be_saved
from vault.governance.lifetimes.countdown import UNDO_PERIOD
from vault.model.graph import SUPERSEDES, Node
from vault.model.vocabulary import State
from vault.operations.memory import OneMemory, Reverted


def revert(call: Call, request: OneMemory) -> Reverted:
    originals = _originals(call, request.id)
    chain = corrections_after(call, originals[0])
    if not call.caller.is_reviewer and any(node.sealed for node in (*originals, *chain)):
        reason = "only a person reverts a secret's correction"
        call.audit_later("denied", originals[0], by="supervisor", reason=reason)
        raise Denied(f"Access denied: {reason}; give the passphrase, in a terminal or with --passphrase-file")
    latest = chain[-1] if chain and not chain[-1].is_gone(call.now) else None
    if latest is not None and _stood_before(call, latest):
        latest = None
    for original in originals:
        _restore(call, original, latest)
    if latest is not None:
        hide(call, latest)
    return Reverted(
        id=originals[0].id,
        also=[node.id for node in originals[1:]],
        forgotten=latest.id if latest else None,
        undo_until=call.now + UNDO_PERIOD if latest else None,
        warnings=[
            f"{node.id} is archived; `lockleaf archive restore {node.id}` shows it to agents again"
            for node in originals
            if node.state(call.now) is State.ARCHIVED
        ],
    )


def _originals(call: Call, node_id: str) -> list[Node]:
    """All that one correction hides. A memory in the middle of a chain is the one to return."""
    graph = call.graph
    named = graph.nodes.get(node_id)
    if named is not None and not call.gate.may_enter(graph.spaces[named.space]):
        call.gate.find(node_id)
    hidden = call.indexes.corrections.originals((named and named.superseded_by) or node_id)
    near = [node for node in hidden if call.gate.may_enter(graph.spaces[node.space])]
    if not near:
        call.gate.find(node_id, forgotten=True)
        raise Conflict(
            "there is nothing to revert: that memory is not corrected, and corrects none that is still here"
        )
    saveable = [node for node in near if can_be_saved(call, node)]
    if not saveable:
        raise NotFound("the original is past its ttl, or was forgotten too long ago; store it again")
    return sorted(saveable, key=lambda node: node.id != node_id)


def _stood_before(call: Call, correction: Node) -> bool:
    """The correction only repeated a memory that was already there, which is not to be lost with it."""
    graph = call.graph
    # Also those that were taken back: an `undo` corrects again, long after the correction was stored.
    edges = graph.relations.corrections(correction.key, "outbound")
    corrected = graph.nodes.by_keys({edge.target_key for edge in edges})
    times = [
        change.at
        for change in graph.log.of([node.id for node in corrected])
        if change.action == "set"
        and change.body.get("superseded_at")
        and change.body.get("superseded_by") == correction.id
    ]
    return bool(times) and correction.created_at < min(times)


def _restore(call: Call, original: Node, latest: Node | None) -> None:
    if original.forgotten_at:
        original = bring_back(call, original)
    call.gate.check(original)
    check_write(call, call.graph.spaces[original.space], original.id)
    if latest is not None:
        # Removed with the others, this edge tells `undo` what the latest correction replaced.
        call.write.link(latest, original, SUPERSEDES)
    reinstate(call, original)
