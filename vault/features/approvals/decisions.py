"""The reviewer's side of the queue."""

from functools import partial

from vault.access.call import Call
from vault.access.handler import Handlers
from vault.errors import Invalid, NotFound, Unavailable, VaultError
from vault.features.approvals.attendance import is_gone
from vault.features.approvals.expiry import record_outcome
from vault.features.approvals.held_writes import HeldCall, discard, envelope_of
from vault.features.approvals.pending import as_seen_by, visible_requests
from vault.features.approvals.release import carry_out, opened
from vault.features.rules.writing import noting_successors
from vault.governance.approval_queue import COLLECTION_PERIOD, Answer, Claim, QueuedRequest, global_writes_by
from vault.model.approvals import NEVER, SealedSecret
from vault.model.events import EventType
from vault.model.times import format_duration
from vault.operations.approvals import ApprovalCase, Approved, ApproveRequest, DenyRequest, OneApproval
from vault.operations.base import Done


def case(call: Call, request: OneApproval) -> ApprovalCase:
    entry = _pending(call, request.id)
    secret = _sealed(call, entry)
    space = call.graph.spaces.get(secret.space) if secret else None
    store = space and call.graph.label(space)
    return ApprovalCase(approval=as_seen_by(call, entry), secret=secret, store=store)


def approve(writes: Handlers, call: Call, request: ApproveRequest) -> Approved:
    with call.db.transaction():
        entry = _pending(call, request.id)
        if entry.claim.kind == "export" and request.is_grant:
            raise Invalid(
                "duration: an export is approved once, never for a time; leave out --for and --while-running"
            )
        if request.while_client_runs and entry.running_client is None:
            raise Invalid(
                "no running client is known for this request, so nothing was approved; "
                "approve it once, or for a time"
            )
        if request.content is None and _sealed(call, entry) is not None:
            raise Invalid(
                "content: approving this means opening its envelope, which only the reviewer can do"
            )
        if request.content is None or entry.claim.kind != "write":
            _approve_read(call, entry, request)
            return Approved(gone=is_gone(call, entry))
    return Approved(to_confirm=_approve_write(writes, call, entry, request, opened(entry, request.content)))


def deny(call: Call, request: DenyRequest) -> Done:
    entry = _pending(call, request.id)
    note = call.classifier.masked(request.note) if request.note else None
    answer = Answer(False, call.now + COLLECTION_PERIOD, request.id, note=note)
    discard(call, entry)
    call.db.on_commit(partial(call.governance.approvals.deny, entry, answer, call.now))
    record_outcome(call, entry, "denied", EventType.APPROVAL_DENIED, by="reviewer", reason=note)
    return Done()


def _approve_read(call: Call, entry: QueuedRequest, request: ApproveRequest) -> None:
    if not request.is_grant:
        answer = Answer(True, call.now + COLLECTION_PERIOD, request.id, request.content)
        call.db.on_commit(partial(call.governance.approvals.answer, entry, answer))
    _record_approval(call, entry, request, entry.claim)


def _approve_write(
    writes: Handlers, call: Call, entry: QueuedRequest, request: ApproveRequest, held: HeldCall
) -> list[str]:
    """Returns the rules that the write put in the place of confirmed ones."""
    queue = call.governance.approvals
    successors: list[str] = []
    try:
        with call.db.transaction(), noting_successors(call, successors):
            _pending(call, request.id)
            _record_approval(call, entry, request, global_writes_by(entry.claim.agent, entry.claim.project))
            discard(call, entry)
            answer = Answer(
                True, call.now + COLLECTION_PERIOD, request.id, receipt=carry_out(writes, call, entry, held)
            )
            call.db.on_commit(partial(queue.answer, entry, answer))
    except Unavailable:
        # A full disk is no fault of the write, so it stays held.
        raise
    except VaultError as error:
        with call.db.transaction():
            discard(call, _pending(call, request.id))
            record_outcome(call, entry, "write_failed", EventType.APPROVAL_EXPIRED, error=error.code)
            call.db.on_commit(partial(queue.remove, entry))
        raise type(error)(
            f"the held write failed, changed nothing and was dropped: {error.message}"
        ) from None
    return successors


def _record_approval(call: Call, entry: QueuedRequest, request: ApproveRequest, covered: Claim) -> None:
    limits = [format_duration(request.duration)] if request.duration else []
    if request.while_client_runs:
        assert entry.observed is not None
        covered = covered._replace(client=entry.observed.client)
        limits.append(f"while {entry.observed.program.client} runs")
    if request.is_grant:
        content = None if covered.kind == "write" else request.content
        answer = Answer(True, call.now + request.duration if request.duration else NEVER, request.id, content)
        call.db.on_commit(partial(call.governance.approvals.grant, entry, covered, answer))
    record_outcome(call, entry, "approved", EventType.APPROVAL_GRANTED, period=" ".join(limits) or "once")


def _pending(call: Call, approval_id: str) -> QueuedRequest:
    for entry in visible_requests(call):
        if entry.approval.id == approval_id:
            return entry
    raise NotFound("no such request is waiting; it was decided, or it expired. See `lockleaf approvals list`")


def _sealed(call: Call, entry: QueuedRequest) -> SealedSecret | None:
    if entry.claim.kind == "write":
        return envelope_of(call, entry)
    node = call.gate.find(entry.approval.memory) if entry.approval.memory else None
    if node is None or node.envelope is None:
        return None
    return SealedSecret.of(node)
