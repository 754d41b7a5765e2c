"""The audit log, for the reviewer. No step looks at more than `STEP` entries, however few of them match."""

import json
from datetime import datetime

from vault.access.call import Call
from vault.errors import Damaged, Invalid
from vault.features.audit.titles import titles
from vault.graph.audit_log import COLUMNS
from vault.model.events import AuditEntry
from vault.model.times import bounds, format_time
from vault.operations.audit import AuditReply, AuditRequest
from vault.storage.database import IN_LIST, Row, as_list

STEP = 2000
_WORDS = "event || ' ' || agent || ' ' || ifnull(memory, '') || ' ' || details"


def read(call: Call, request: AuditRequest) -> AuditReply:
    since, until = bounds(request.since, request.until, call.zone)
    if since and until and until < since:
        raise Invalid("until: is before since; swap them")
    matches, values = _filter(request, since, until)
    forwards = request.after is not None
    order = "ASC" if forwards else "DESC"
    with call.db.transaction():
        end = (call.db.value("SELECT max(seq) FROM audit") or 0) + 1
    low, high = request.after or 0, end if request.before is None else min(request.before, end)
    rows: list[Row] = []
    while request.limit is None or len(rows) <= request.limit:
        with call.db.transaction():
            step = call.db.rows(
                f"SELECT {COLUMNS}, {matches} FROM audit "
                f"WHERE seq > ? AND seq < ? ORDER BY seq {order} LIMIT ?",
                (*values, low, high, STEP),
            )
        rows += [row[:-1] for row in step if row[-1]]
        if len(step) < STEP:
            break
        low, high = (step[-1][0], high) if forwards else (low, step[-1][0])
        call.background.give_way()
    kept = rows[: request.limit]
    entries = [_entry(row) for row in (kept if forwards else reversed(kept))]
    with call.db.transaction():
        named = titles(call, {entry.memory for entry in entries if entry.memory and request.titled})
    return AuditReply(entries=entries, more=len(kept) < len(rows), titles=named)


def _filter(request: AuditRequest, since: datetime | None, until: datetime | None) -> tuple[str, list[str]]:
    # Without the Z, times sort as text whether or not they have a fraction.
    conditions = {
        f"event {IN_LIST}": request.event and as_list(name.strip().lower() for name in request.event),
        "agent = ?": request.by,
        "memory = ?": request.memory,
        "(space IS NULL OR space = ?)": request.space,
        f"NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(lower({_WORDS}), lower(value)))": (
            request.containing and as_list(request.containing)
        ),
        "rtrim(at, 'Z') >= rtrim(?, 'Z')": since and format_time(since),
        "rtrim(at, 'Z') <= rtrim(?, 'Z')": until and format_time(until),
    }
    given = {condition: str(value) for condition, value in conditions.items() if value}
    return " AND ".join(given) or "1", list(given.values())


def _entry(row: Row) -> AuditEntry:
    seq, at, event, agent, memory, space, details = row
    try:
        return AuditEntry(
            seq=seq, at=at, event=event, agent=agent, memory=memory, space=space, details=json.loads(details)
        )
    except ValueError:
        raise Damaged(f"audit entry {seq} cannot be read; run `lockleaf audit --verify`") from None
