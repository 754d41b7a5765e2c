"""Which erasures hold for every replica, and which are one replica's own.

An expiry depends on a clock and on use, so it travels as a mere notice. Its content stays in the store for
the others, until a second replica has come to the same end.
"""

from enum import Enum, auto

from vault.access.services import Services
from vault.access.writer import OUTDATED
from vault.maintenance.sync.segment import Entry

SPREADING = {"reviewer", "forgotten", "replaced", "run_ended"}
"""The causes of a purge that someone chose."""


class Standing(Enum):
    KEPT = auto()
    EXPIRED_HERE = auto()
    EXPIRED = auto()
    """On enough replicas to leave the store with the next checkpoint."""
    ERASED = auto()


def notice_subject(node_id: str) -> str:
    return f"expiry:{node_id}"


def as_it_travels(entry: Entry) -> Entry | None:
    if entry.kind == "space" and entry.agent == "keeper" and entry.body.get("closed_at"):
        return None
    if entry.action == "purge" and entry.body.get("cause") not in SPREADING:
        notice = {"kind": "expiry", "subject": notice_subject(entry.subject), "action": "add", "body": {}}
        return entry.model_copy(update=notice)
    return entry


def standing_of(services: Services, node_id: str, replicas: int) -> Standing:
    if not services.graph.nodes.was_purged(node_id):
        return Standing.KEPT
    changes = services.graph.log.of([node_id, notice_subject(node_id)])
    causes = {change.body.get("cause") for change in changes}
    if causes & SPREADING:
        return Standing.ERASED
    # A reflection whose episode has changed is of no use to any replica.
    is_agreed = OUTDATED in causes or len({change.replica for change in changes}) >= min(replicas, 2)
    return Standing.EXPIRED if is_agreed else Standing.EXPIRED_HERE


def nodes_in(entry: Entry) -> list[str]:
    """Those without which the change means nothing."""
    if entry.kind == "edge":
        return [str(entry.body[end]) for end in ("source", "target") if end in entry.body]
    return [entry.subject] if entry.kind == "node" and entry.action != "purge" else []
