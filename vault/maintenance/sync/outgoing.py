"""Reads the change log into frames, in short transactions."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

from vault.access.services import Services
from vault.maintenance.sync.erasure import ErasureState, erasure_state, for_sending, nodes_in
from vault.maintenance.sync.remote import LOCKED
from vault.maintenance.sync.segment import Frame, Segment, WireChange
from vault.maintenance.sync.versions import needed_by

_CHANGES_A_FRAME = 200
_USES_A_FRAME = 2000
_FIELDS = ("stamp", "replica", "at", "agent", "kind", "subject", "action")


def logged(services: Services, after: int, last: int, replica: str | None) -> Iterator[Frame]:
    """Frames of one replica's changes, or all. Nodes bring their last use, so none arrives overdue."""
    while True:
        services.background.give_way(if_locking=LOCKED)
        with services.db.transaction(durable=False):
            rows = services.graph.log.rows_between(after, last, replica, _CHANGES_A_FRAME)
            added = [subject for *_, kind, subject, action, _ in rows if (kind, action) == ("node", "add")]
            frame = Frame(uses=services.graph.nodes.last_uses(added))
        if not rows:
            return
        for _, signature, statement, *values, body in rows:
            fields = dict(zip(_FIELDS, values, strict=True))
            entry = for_sending(
                WireChange(**fields, body=json.loads(body), warrant=signature and signature.hex())
            )
            if entry is not None:
                entry.needs = needed_by(entry)
                frame.changes.append(entry)
                frame.warrants |= {entry.warrant: statement} if entry.warrant else {}
        after = rows[-1][0]
        yield frame


def uses(used_at: dict[str, float]) -> Iterator[Frame]:
    items = iter(used_at.items())
    while batch := dict(islice(items, _USES_A_FRAME)):
        yield Frame(uses=batch)


def kept_for_others(services: Services, segments: Iterable[Segment], replicas: int) -> Iterator[Frame]:
    """Frames of what has expired here alone, copied from old segments, since this log has lost it."""
    seen: set[tuple[str, int]] = set()
    edges: set[str] = set()
    for frame in (frame for segment in segments for frame in segment.frames()):
        services.background.give_way(if_locking=LOCKED)
        kept = []
        with services.db.transaction(durable=False):
            for entry in frame.changes:
                states = {erasure_state(services, node_id, replicas) for node_id in nodes_in(entry)}
                is_wanted = ErasureState.EXPIRED_HERE in states or entry.subject in edges
                if (
                    is_wanted
                    and states <= {ErasureState.KEPT, ErasureState.EXPIRED_HERE}
                    and (entry.replica, entry.stamp) not in seen
                ):
                    seen.add((entry.replica, entry.stamp))
                    edges |= {entry.subject} if entry.kind == "edge" else set()
                    kept.append(entry)
        if kept:
            yield frame.only(kept)
