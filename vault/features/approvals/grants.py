"""Approvals that were given for a time, or for as long as a client runs."""

from functools import partial

from vault.access.call import Call
from vault.errors import NotFound
from vault.features.approvals.expiry import record_outcome
from vault.features.approvals.pending import named_as_today
from vault.governance.approval_queue import QueuedRequest
from vault.model.approvals import Grant
from vault.model.events import EventType
from vault.operations.approvals import Grants, OneApproval
from vault.operations.base import Done, Nothing


def list_grants(call: Call, request: Nothing) -> Grants:
    return Grants(grants=[grant for grant, _ in _standing(call)])


def revoke(call: Call, request: OneApproval) -> Done:
    for grant, entry in _standing(call):
        if grant.id == request.id:
            record_outcome(call, entry, "revoked", EventType.APPROVAL_REVOKED, by="reviewer")
            call.db.on_commit(partial(call.governance.approvals.remove, entry))
            return Done()
    raise NotFound("no such grant stands; it was revoked, or it ended. See `lockleaf approvals grants`")


def _standing(call: Call) -> list[tuple[Grant, QueuedRequest]]:
    queue, standing = call.governance.approvals, []
    for claim, entry in queue.grants.items():
        has_ended = claim.client is not None and claim.client.has_ended()
        if (answer := entry.answer) and entry.is_answered_at(call.now) and not has_ended:
            fields = named_as_today(call, entry).model_dump(exclude={"expires_at"})
            if claim.kind == "write":
                fields |= {"title": "any write to the global store", "memory": None}
            if claim.client and entry.approval.program:
                fields["while_runs"] = entry.approval.program.client
            standing.append((Grant(**fields, expires_at=answer.until), entry))
    return standing
