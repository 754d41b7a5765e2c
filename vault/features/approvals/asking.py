"""The agent's side of the queue. Only a person's yes returns; silence, a crash or a time-out raises."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from vault.access.call import Call
from vault.crypto.keys import random_id
from vault.errors import ApprovalPending, Denied, Locked
from vault.features.approvals.expiry import expire_requests
from vault.features.approvals.preview import masked_command
from vault.features.approvals.rate_limit import check_room
from vault.governance.approval_queue import Answer, Claim, QueuedRequest
from vault.model.approvals import Approval, ApprovalKind, ShownRequest
from vault.model.events import EventType

_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class ApprovalRequest:
    kind: ApprovalKind
    subject: str
    space: str
    memory: str | None
    title: str
    reason: str
    matter: str
    """Completes "Human approval required for"."""
    command: tuple[str, ...] = ()
    destination: str | None = None
    terms: tuple[str, ...] = ()
    """What else the approval is bound to."""
    particulars: str = ""
    """What only an approval that is given once is bound to."""
    origin: str | None = None
    request: ShownRequest | None = None
    notices: tuple[str, ...] = ()


def claim_of(call: Call, question: ApprovalRequest) -> Claim:
    way = (*question.command, *filter(None, [question.destination]), *question.terms)
    caller = call.caller
    return Claim(question.kind, question.subject, caller.agent, caller.project_id, way, question.particulars)


def ask(
    call: Call,
    question: ApprovalRequest,
    wait_seconds: float,
    still_allowed: Callable[[], object],
    ticket: str | None = None,
) -> Answer:
    """Queues a request and waits, outside any transaction. `still_allowed` raises if the thing has gone."""
    queue = call.governance.approvals
    claim = claim_of(call, question)
    deadline = time.monotonic() + wait_seconds
    while True:
        call.refresh()
        with call.db.transaction():
            expire_requests(call)
        with call.db.transaction():
            still_allowed()
            version = queue.version
            entry = queue.entry_for(claim, ticket or call.caller.ticket)
            answer = (entry and entry.answer) or queue.granted(claim, call.now, call.caller)
            if answer is None:
                entry = entry or _open_request(call, question, claim)
                if entry.asker is not call.caller:
                    entry.asker, entry.is_expected_back = call.caller, False
            elif entry is not None:
                call.db.on_commit(partial(queue.remove, entry))
        if answer is not None:
            if answer.approved:
                return answer
            raise refusal_by_person(answer)
        assert entry is not None
        left = deadline - time.monotonic()
        if left > 0:
            with call.background.not_serving():
                queue.wait_for_change(version, min(left, _POLL_SECONDS))
        # A caller that has left must not use up the answer that its next call would collect.
        if not call.caller.is_connected():
            raise Locked("the vault was locked before anyone answered. A person must run `lockleaf unlock`")
        if left <= 0:
            entry.is_expected_back = question.kind == "export" or not call.caller.stays_connected
            token = f" with approval_token {entry.approval.id}" if question.kind == "export" else ""
            raise ApprovalPending(
                f"Human approval required for {question.matter}. Request {entry.approval.id} waits in "
                f"`lockleaf` (or `lockleaf approvals approve`). Tell the person, then repeat this call{token}"
            )


def refusal_by_person(answer: Answer) -> Denied:
    return Denied("Access denied by human approval" + (f": {answer.note}" if answer.note else ""))


def project_name(call: Call) -> str | None:
    project = call.caller.project_id
    return call.graph.directory.name(project) if project else None


def announce(call: Call, entry: QueuedRequest) -> QueuedRequest:
    """Audits a new request, and queues it when that is committed."""
    approval = entry.approval
    about = {"memory": approval.memory, "space": entry.space, "approval": approval.id, "kind": approval.kind}
    call.audit("requested", None, **about, reason=approval.reason, project=approval.project)
    call.db.on_commit(partial(call.governance.approvals.add, entry))
    call.publish(EventType.APPROVAL_REQUESTED, None, **about)
    return entry


def _open_request(call: Call, question: ApprovalRequest, claim: Claim) -> QueuedRequest:
    check_room(call, claim, question.memory, question.space)
    observed = call.caller.observe()
    approval = Approval(
        id=random_id(),
        kind=question.kind,
        agent=call.caller.agent,
        project=project_name(call),
        memory=question.memory,
        title=question.title,
        reason=call.classifier.masked(question.reason),
        command=masked_command(call.classifier, question.command),
        destination=question.destination and call.classifier.masked(question.destination),
        origin=question.origin,
        request=question.request,
        notices=list(question.notices),
        program=observed.program if observed else None,
        requested_at=call.now,
        expires_at=call.now + timedelta(minutes=call.policy.supervisor.request_timeout_minutes),
    )
    return announce(
        call, QueuedRequest(approval, claim, question.space, call.caller.ticket, observed=observed)
    )
