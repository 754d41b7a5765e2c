"""Reads the change log into frames, in short transactions."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

from vault.access.services import Services
from vault.maintenance.sync.erasure import Standing, as_it_travels, nodes_in, standing_of
from vault.maintenance.sync.remote import give_way
from vault.maintenance.sync.segment import Entry, Frame, Segment
from vault.maintenance.sync.versions import needed_by
from vault.storage.database import IN_LIST, as_list

_CHANGES_A_FRAME = 200
_USES_A_FRAME = 2000
_FIELDS = ("stamp", "replica", "at", "agent", "kind", "subject", "action")
_CHANGES = f"""SELECT seq, body, signature, statement, {", ".join(_FIELDS)}
    FROM changes LEFT JOIN warrants ON warrants.key = warrant
    WHERE seq > ?1 AND seq <= ?2 AND (?3 IS NULL OR replica = ?3) ORDER BY seq LIMIT {_CHANGES_A_FRAME}"""


def logged(services: Services, after: int, last: int, replica: str | None) -> Iterator[Frame]:
    """One replica's changes, or all. A node comes with its last use, so that it never arrives overdue."""
    while True:
        give_way(services.background)
        with services.db.transaction(durable=False):
            rows = services.db.rows(_CHANGES, (after, last, replica))
            added = as_list(row[-2] for row in rows if (row[-3], row[-1]) == ("node", "add"))
            frame = Frame(
                uses=dict(services.db.rows(f"SELECT id, used_at FROM nodes WHERE id {IN_LIST}", (added,)))
            )
        if not rows:
            return
        for _, body, signature, statement, *values in rows:
            fields = dict(zip(_FIELDS, values, strict=True))
            entry = as_it_travels(
                Entry(**fields, body=json.loads(body), warrant=signature and signature.hex())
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
    """What has expired here alone is no longer in this log, and must outlive the files that hold it."""
    seen: set[tuple[str, int]] = set()
    edges: set[str] = set()
    for frame in (frame for segment in segments for frame in segment.frames()):
        give_way(services.background)
        kept = []
        with services.db.transaction(durable=False):
            for entry in frame.changes:
                standings = {standing_of(services, node_id, replicas) for node_id in nodes_in(entry)}
                is_wanted = Standing.EXPIRED_HERE in standings or entry.subject in edges
                if (
                    is_wanted
                    and standings <= {Standing.KEPT, Standing.EXPIRED_HERE}
                    and (entry.replica, entry.stamp) not in seen
                ):
                    seen.add((entry.replica, entry.stamp))
                    edges |= {entry.subject} if entry.kind == "edge" else set()
                    kept.append(entry)
        if kept:
            yield frame.only(kept)
