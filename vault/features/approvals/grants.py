"""Approvals that were given for a time."""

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
        if answer := queue.granted(claim, call.now):
            fields = named_as_today(call, entry).model_dump(exclude={"expires_at"})
            if claim.kind == "write":
                fields |= {"title": "any write to the global store", "memory": None}
            standing.append((Grant(**fields, expires_at=answer.until), entry))
    return standing
