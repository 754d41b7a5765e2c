"""Carries out a held write, once, as the agent that asked and under today's policy."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from vault.access.call import Call
from vault.access.handler import Handlers
from vault.errors import Conflict, Invalid
from vault.features.approvals.held_writes import HeldCall
from vault.governance.approval_queue import QueuedRequest
from vault.model.approvals import SecretContent
from vault.model.base import Model
from vault.model.caller import Caller
from vault.operations.registry import all_operations


def opened(entry: QueuedRequest, content: SecretContent) -> HeldCall:
    try:
        held = HeldCall.model_validate_json(content.text)
    except ValidationError:
        held = None
    if held is None or held.approval != entry.approval.id:
        raise Invalid("content: is not what this request's envelope holds")
    return held


def carry_out(writes: Handlers, call: Call, entry: QueuedRequest, held: HeldCall) -> Model:
    """Runs a held write. Call it in the transaction that records the approval, so both happen or neither."""
    operation = all_operations().get(held.operation)
    if operation is None or operation.name not in writes or operation.reviewer_only:
        raise Conflict("this version of Lockleaf lets no agent do that")
    asker = Caller(
        entry.claim.agent, held.ticket, held.project_ids, held.run, folder=held.folder, zone=held.zone
    )
    as_asker = Call(call.services, asker)
    with _released(as_asker):
        reply = writes[operation.name](as_asker, operation.request.parse(held.arguments))
    as_asker.record_reads()
    return reply


@contextmanager
def _released(call: Call) -> Iterator[None]:
    call.governance.approvals.released = call.caller
    try:
        yield
    finally:
        call.governance.approvals.released = None
