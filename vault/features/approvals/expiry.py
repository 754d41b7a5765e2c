"""Ends what nobody answered or collected in time, and grants whose client has ended."""

from datetime import timedelta
from functools import partial

from vault.access.call import Call
from vault.features.approvals.attendance import announce_changes
from vault.governance.approval_queue import QueuedRequest
from vault.model.events import EventType


def expire_requests(call: Call) -> None:
    queue = call.governance.approvals
    queue.drop_lapsed_answers(call.now)
    queue.drop_denials(call.now - timedelta(seconds=call.policy.supervisor.denial_cooldown_seconds))
    for claim, grant in queue.grants.items():
        if claim.client and claim.client.has_ended():
            record_outcome(call, grant, "grant_ended", EventType.APPROVAL_EXPIRED, cause="its client ended")
            call.db.on_commit(partial(queue.remove, grant))
    for entry in queue.pending():
        # A held write waits until it is decided, and may be meant to bring a memory back.
        memory = None if entry.claim.kind == "write" else entry.approval.memory
        node = call.graph.nodes.get(memory) if memory else None
        withdrawn = memory is not None and (node is None or node.is_gone(call.now))
        # Nobody should approve a value that was rotated while the request waited.
        successor = call.graph.nodes.get(node.superseded_by or "") if node and node.name else None
        withdrawn |= successor is not None and entry.approval.requested_at < successor.created_at
        if withdrawn or entry.approval.expires_at <= call.now:
            record_outcome(call, entry, "request_expired", EventType.APPROVAL_EXPIRED)
            call.db.on_commit(partial(queue.remove, entry))
        else:
            announce_changes(call, entry)


def record_outcome(
    call: Call, entry: QueuedRequest, event: str, event_type: EventType, **details: object
) -> None:
    approval = entry.approval
    about = {
        "memory": approval.memory,
        "space": entry.space,
        "approval": approval.id,
        "requester": approval.agent,
    }
    call.audit(event, None, **about, **details)
    call.publish(event_type, None, **about)
