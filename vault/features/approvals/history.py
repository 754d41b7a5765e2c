"""Past requests and how each ended, read from the audit log through its two indexes for them."""

import json
from typing import Any

from vault.access.call import Call
from vault.features.approvals.pending import visible_requests
from vault.model.approvals import PastRequest
from vault.operations.approvals import History, HistoryRequest
from vault.storage.schema_1 import AUDIT_APPROVAL, AUDIT_IS_OUTCOME
from vault.text.passage import beginning

_TITLE_LENGTH = 200
_GONE = "(a memory that is gone)"
_UNTITLED = {"write": "a write to the global store", "export": "an export"}
_OUTCOMES = {"request_expired": "expired", "write_failed": "failed"}
_REQUESTS = """SELECT seq, at, agent, memory, details FROM audit INDEXED BY audit_requests
    WHERE event = 'requested' AND seq < ?1 AND (?2 IS NULL OR agent = ?2) ORDER BY seq DESC LIMIT ?3"""
_OUTCOME = f"""SELECT event, at, details FROM audit INDEXED BY audit_outcomes
    WHERE {AUDIT_IS_OUTCOME} AND {AUDIT_APPROVAL} = ? ORDER BY seq DESC LIMIT 1"""


def history(call: Call, request: HistoryRequest) -> History:
    waiting = {entry.approval.id for entry in visible_requests(call)}
    rows = call.db.rows(_REQUESTS, (request.before or 2**62, request.by, request.limit + len(waiting) + 1))
    ended = [(*row[:4], asked) for row in rows if (asked := json.loads(row[4]))["approval"] not in waiting]
    page = ended[: request.limit]
    return History(
        requests=[
            PastRequest(
                id=asked["approval"],
                kind=asked["kind"],
                agent=agent,
                project=asked["project"],
                memory=memory,
                title=_title(call, memory, asked["kind"]),
                reason=asked["reason"],
                requested_at=at,
                **_ending(call, asked["approval"]),
            )
            for _, at, agent, memory, asked in page
        ],
        next_before=page[-1][0] if len(page) < len(ended) else None,
    )


def _title(call: Call, memory: str | None, kind: str) -> str:
    """Looked up each time, since the log holds no content."""
    if memory is None:
        return _UNTITLED.get(kind, kind)
    node = call.graph.nodes.get(memory)
    admitted = call.gate.admit([node], as_use=False) if node and not node.is_gone(call.now) else []
    return beginning(admitted[0].text, _TITLE_LENGTH) if admitted else _GONE


def _ending(call: Call, approval_id: str) -> dict[str, Any]:
    for event, at, text in call.db.rows(_OUTCOME, (approval_id,)):
        details = json.loads(text)
        return {
            "outcome": _OUTCOMES.get(event, event),
            "ended_at": at,
            "by": details.get("by"),
            "period": details.get("period"),
            "note": details.get("reason"),
        }
    return {"outcome": "dropped"}
