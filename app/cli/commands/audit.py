"""The audit log."""

from typing import Any

import click

from app.cli import layout
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.model.display import counted
from vault.model.events import AuditEntry
from vault.operations.audit import AUDIT, VERIFY_AUDIT, AuditRequest, VerifyRequest

_PAGE = 2000
_PROBLEMS = {
    "changed": "was changed or forged, or the one before it was rewritten",
    "removed": "was removed",
    "inserted": "was inserted",
    "cut off": "was cut off the end, with any that followed it then",
}


@command(example="lockleaf audit --event disclosed,denied --since 2026-03-01\nlockleaf audit --verify")
@request_flags(AuditRequest)
@click.option("--verify", is_flag=True, help="Check the whole chain, and name the first broken entry.")
def audit(session: Session, verify: bool, **flags: Any) -> None:
    """List who asked for what, who decided, and what was disclosed.

    It needs the passphrase. Entries come oldest first.
    """
    request = AuditRequest.parse(flags)
    if verify and request.model_fields_set:
        raise click.UsageError("--verify checks the whole log, so it takes no filter.")
    if verify:
        _verify(session)
        return
    entries = _entries(session, request)

    def describe() -> str:
        rows = [(e.seq, e.at, e.event, e.agent, e.memory, e.details or None) for e in entries]
        return layout.table(["#", "WHEN", "EVENT", "AGENT", "MEMORY", "DETAILS"], rows)

    nothing = "No entry matches." if request.model_fields_set else "The audit log is empty."
    session.print(entries, describe if entries else nothing)


def _entries(session: Session, request: AuditRequest) -> list[AuditEntry]:
    """Page by page, since one reply can't hold a long log."""
    entries: list[AuditEntry] = []
    place: dict[str, int] = {}
    while True:
        size = min(_PAGE, request.limit - len(entries)) if request.limit else _PAGE
        page = session.reviewer.call(AUDIT, request.model_copy(update={**place, "limit": size}))
        entries += page.entries
        if not page.more or len(entries) == request.limit:
            return sorted(entries, key=lambda entry: entry.seq)
        place = {"before": page.entries[0].seq} if request.after is None else {"after": page.entries[-1].seq}


def _verify(session: Session) -> None:
    state = session.reviewer.call(VERIFY_AUDIT, VerifyRequest())
    sound = counted(state.entries, "entry", "entries")
    if state.broken is None:
        last = f" The last hash is {state.head}." if state.head else ""
        session.print(state, f"The audit log is intact: {sound}.{last}")
        return
    problem = f"entry {state.broken.seq} {_PROBLEMS[state.broken.problem]}"
    session.print(state, f"The audit log is broken: {problem}. Sound before it: {sound}.")
    session.fail()
