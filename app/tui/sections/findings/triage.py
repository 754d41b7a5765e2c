"""Giving the chosen findings a status, and taking it back."""

from functools import partial

from app.tui.list_view import Done
from app.tui.session import Session
from vault import limits
from vault.model.display import counted
from vault.model.review import FindingGroup, FindingRow
from vault.model.triage import Status, note_of
from vault.operations.runs.triage import TRIAGE, EarlierStatus, TriageRequest
from widgets.form_dialog import FormField


def ids_in(rows: list[FindingRow]) -> list[str]:
    return [each for row in rows for each in (row.ids if isinstance(row, FindingGroup) else [row.id])]


def status_fields(rows: list[FindingRow]) -> list[FormField]:
    """The note comes first, so that typing one and pressing enter is all that it takes."""
    only = rows[0] if len(rows) == 1 and not isinstance(rows[0], FindingGroup) else None
    status = only.status if only and only.status is not Status.OPEN else Status.ACCEPTED
    return [
        FormField("note", "Note", note_of(only.metadata) if only else "", "why; it may be left empty"),
        FormField("status", "Status", status.value, choices={each.value: each.words for each in Status}),
    ]


async def set_status(session: Session, status: Status, note: str | None, rows: list[FindingRow]) -> Done:
    space, ids = rows[0].space, ids_in(rows)
    previous: list[EarlierStatus] = []
    warnings: set[str] = set()
    for start in range(0, len(ids), limits.REQUEST_ITEMS):
        some = ids[start : start + limits.REQUEST_ITEMS]
        request = TriageRequest.parse({"graph_id": space, "ids": some, "status": status, "note": note})
        reply = await session.run(session.reviewer.call_aside, TRIAGE, request)
        previous += reply.previous
        warnings.update(reply.warnings)
    if not previous:
        return Done(f"Nothing changed: already {status.words}.")
    said = f"Marked {counted(sum(len(each.ids) for each in previous), 'finding')} {status.words}."
    return Done(" ".join([said, *warnings]), partial(_take_back, session, space, previous, rows[0].id))


async def _take_back(session: Session, space: str, previous: list[EarlierStatus], row: str) -> Done:
    for earlier in previous:
        await session.run(session.reviewer.call_aside, TRIAGE, TriageRequest(graph_id=space, **dict(earlier)))
    return Done(f"Restored the status of {counted(sum(len(e.ids) for e in previous), 'finding')}.", show=row)
