"""Cascades of a replicated change: what it means for other nodes here, which its author could not see."""

from vault.access.call import Call
from vault.access.writer import OUTDATED
from vault.features.retention.corrections import keep_corrected
from vault.maintenance.sync.erasure import DELIBERATE_CAUSES
from vault.model.graph import Node


def apply_cascades(call: Call, old: Node | None, node: Node) -> None:
    graph = call.graph
    if node.pinned or node.kept_until or (old and old.pinned):
        call.governance.lifetimes.refresh_hold(graph.spaces[node.space])
    if node.merged_into:
        _break_cycle(call, node, "merged_into", "unmerged")
    if node.superseded_by:
        _break_cycle(call, node, "superseded_by", "reinstated", superseded_at=None)
    elif old is not None and old.superseded_by:
        keep_corrected(call, node)
    cause = _cause_to_purge(call, node)
    if cause and old is None:
        call.write.purge(node, cause)
    elif cause in DELIBERATE_CAUSES and node.forgotten_at is None:
        # No signature stands behind the change, so it may not erase what was here.
        call.write.update(node, "forgotten", forgotten_at=call.now)
    elif old is not None:
        for derived in graph.nodes.derived_from(node.id):
            if _is_outdated(derived, node):
                call.write.purge(derived, OUTDATED)


def _cause_to_purge(call: Call, node: Node) -> str | None:
    """Why a node must go along with one that it quotes or was merged into; None if it may stay."""
    graph = call.graph
    for source_id in filter(None, [*node.derived_from, node.merged_into]):
        source = graph.nodes.get(source_id)
        if source and _is_outdated(node, source):
            return OUTDATED
        if source is None and graph.nodes.was_purged(source_id):
            return next((str(c.body["cause"]) for c in graph.log.of([source_id]) if "cause" in c.body), None)
    return None


def _is_outdated(derived: Node, source: Node) -> bool:
    has_changed = source.hidden or source.superseded_at or source.level.rank > derived.level.rank
    return derived.is_consolidated and source.id in derived.derived_from and bool(has_changed)


def _break_cycle(call: Call, node: Node, pointer: str, event: str, **also: None) -> None:
    """Ends a cycle of merges or corrections, made on two replicas at once, which would hide all of it."""
    chain = {node.id: node}
    while (next_id := getattr(node, pointer)) and next_id not in chain:
        if (successor := call.graph.nodes.get(next_id)) is None:
            return
        node = chain[successor.id] = successor
    if next_id == next(iter(chain)):
        call.write.update(chain[min(chain)], event, **{pointer: None}, **also)
