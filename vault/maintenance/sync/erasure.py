"""Which erasures hold for every replica, and which are one replica's own.

An expiry depends on a clock and on use, so it travels as a mere notice. Its content stays in the remote for
the others, until a second replica has come to the same end.
"""

from enum import Enum, auto

from vault.access.services import Services
from vault.access.writer import OUTDATED
from vault.maintenance.sync.segment import WireChange

DELIBERATE_CAUSES = {"reviewer", "forgotten", "replaced", "run_ended"}
"""The causes of a purge that someone chose."""


class ErasureState(Enum):
    """Whether a node's content may stay in the remote."""

    KEPT = auto()
    EXPIRED_HERE = auto()
    EXPIRED = auto()
    """On enough replicas to leave the remote with the next checkpoint."""
    ERASED = auto()


def notice_subject(node_id: str) -> str:
    return f"expiry:{node_id}"


def for_sending(entry: WireChange) -> WireChange | None:
    """A change as other replicas get it: an expiry as a notice, and a run graph's expiry not at all."""
    if entry.kind == "space" and entry.agent == "keeper" and entry.body.get("closed_at"):
        return None
    if entry.action == "purge" and entry.body.get("cause") not in DELIBERATE_CAUSES:
        notice = {"kind": "expiry", "subject": notice_subject(entry.subject), "action": "add", "body": {}}
        return entry.model_copy(update=notice)
    return entry


def erasure_state(services: Services, node_id: str, replicas: int) -> ErasureState:
    if not services.graph.nodes.was_purged(node_id):
        return ErasureState.KEPT
    changes = services.graph.log.of([node_id, notice_subject(node_id)])
    causes = {change.body.get("cause") for change in changes}
    if causes & DELIBERATE_CAUSES:
        return ErasureState.ERASED
    # A reflection whose episode has changed is of no use to any replica.
    is_agreed = OUTDATED in causes or len({change.replica for change in changes}) >= min(replicas, 2)
    return ErasureState.EXPIRED if is_agreed else ErasureState.EXPIRED_HERE


def nodes_in(entry: WireChange) -> list[str]:
    """The ids of the nodes without which the change means nothing."""
    if entry.kind == "edge":
        return [str(entry.body[end]) for end in ("source", "target") if end in entry.body]
    return [entry.subject] if entry.kind == "node" and entry.action != "purge" else []
