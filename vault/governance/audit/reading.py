"""The audit log, for the reviewer."""

import json

from vault.call import Call
from vault.governance.audit.log import COLUMNS
from vault.model.events import AuditEntry
from vault.operations.audit import AuditReply, AuditRequest


def read(call: Call, request: AuditRequest) -> AuditReply:
    rows = call.db.rows(f"SELECT {COLUMNS} FROM audit ORDER BY seq DESC LIMIT ?", (request.limit or -1,))
    entries = [
        AuditEntry(
            seq=seq, at=at, event=event, agent=agent, memory=memory, space=space, details=json.loads(details)
        )
        for seq, at, event, agent, memory, space, details in reversed(rows)
    ]
    return AuditReply(entries=entries)
