"""The audit log."""

from typing import Any

from app.cli import layout
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.operations.audit import AUDIT, AuditRequest


@command(example="lockleaf audit --limit 20")
@request_flags(AuditRequest)
def audit(session: Session, **flags: Any) -> None:
    """List who asked for what, who decided, and what was disclosed.

    It needs the passphrase. --limit keeps only the newest entries.
    """
    request = AuditRequest.parse(flags)
    entries = session.reviewer.call(AUDIT, request).entries

    def describe() -> str:
        rows = [
            (entry.at, entry.event, entry.agent, entry.memory, entry.details or None) for entry in entries
        ]
        return layout.table(["WHEN", "EVENT", "AGENT", "MEMORY", "DETAILS"], rows)

    session.print(entries, describe if entries else "The audit log is empty.")
