"""The reviewer's side of the queue."""

from functools import partial

from vault.call import Call
from vault.errors import Invalid, NotFound
from vault.governance.approvals.expiry import record_outcome
from vault.governance.approvals.queue import COLLECTION_PERIOD, Answer, Entry
from vault.model.approvals import Approval, SealedSecret
from vault.model.events import EventType
from vault.model.times import format_duration
from vault.operations.approvals import ApprovalCase, Approvals, ApproveRequest, DenyRequest, OneApproval
from vault.operations.base import Done, Nothing

_WITHHELD = "(withheld)"


def list_pending(call: Call, request: Nothing) -> Approvals:
    return Approvals(approvals=[_as_seen_by(call, entry) for entry in visible_requests(call)])


def visible_requests(call: Call) -> list[Entry]:
    spaces = call.engine.graph.spaces
    return [
        entry
        for entry in call.engine.approvals.pending()
        if call.now < entry.approval.expires_at and call.gate.may_enter(spaces[entry.space])
    ]


def case(call: Call, request: OneApproval) -> ApprovalCase:
    approval = _pending(call, request.id).approval
    return ApprovalCase(approval=approval, secret=_sealed_secret(call, approval))


def approve(call: Call, request: ApproveRequest) -> Done:
    entry = _pending(call, request.id)
    if _sealed_secret(call, entry.approval) is not None and request.content is None:
        raise Invalid(
            "content: approving a secret means opening its envelope, which only the reviewer can do"
        )
    queue = call.engine.approvals
    answer = Answer(True, call.now + (request.duration or COLLECTION_PERIOD), request.id, request.content)
    period = format_duration(request.duration) if request.duration else "once"
    call.db.on_commit(
        partial(queue.grant, entry.claim, answer)
        if request.duration
        else partial(queue.answer, entry, answer)
    )
    record_outcome(call, entry, "approved", EventType.APPROVAL_GRANTED, period=period)
    return Done()


def deny(call: Call, request: DenyRequest) -> Done:
    entry = _pending(call, request.id)
    note = call.engine.classifier.masked(request.note) if request.note else None
    answer = Answer(False, call.now + COLLECTION_PERIOD, request.id, note=note)
    call.db.on_commit(partial(call.engine.approvals.answer, entry, answer))
    record_outcome(call, entry, "denied", EventType.APPROVAL_DENIED, by="reviewer", reason=note)
    return Done()


def _pending(call: Call, approval_id: str) -> Entry:
    for entry in visible_requests(call):
        if entry.approval.id == approval_id:
            return entry
    raise NotFound("no such request is waiting; it was decided, or it expired. See `lockleaf approvals list`")


def _sealed_secret(call: Call, approval: Approval) -> SealedSecret | None:
    node = call.gate.find(approval.memory) if approval.memory else None
    if node is None or node.envelope is None:
        return None
    return SealedSecret(id=node.id, space=node.space, stub=node.text, envelope=node.envelope)


def _as_seen_by(call: Call, entry: Entry) -> Approval:
    """An agent sees neither a title that it may not read nor what is said in another project."""
    if call.caller.is_reviewer:
        return entry.approval
    node = call.engine.graph.nodes.get(entry.approval.memory) if entry.approval.memory else None
    admitted = call.gate.admit([node], as_use=False) if node else []
    shown: dict[str, object] = {"title": admitted[0].text if admitted else _WITHHELD}
    if entry.claim.project not in (None, *call.caller.project_ids):
        shown |= {"project": _WITHHELD, "reason": _WITHHELD}
    return entry.approval.model_copy(update=shown)
