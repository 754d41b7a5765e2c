"""Writes to the global store or to a confirmed rule. They wait for a person, across lock and restart.

The request is kept only in an envelope, which binds its masked preview. The keeper can't open it.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import scrypt
from textwrap import shorten
from typing import Any

from vault.access.call import Call
from vault.access.scope import WriteNeedsApproval
from vault.crypto.envelope import seal
from vault.crypto.keys import random_id
from vault.errors import ApprovalPending, Limit
from vault.features.approvals.asking import announce, project_name, refusal_by_person
from vault.features.approvals.expiry import expire_requests
from vault.features.approvals.preview import preview_of
from vault.features.approvals.rate_limit import check_room
from vault.governance.approval_queue import Claim, QueuedRequest
from vault.limits import REQUEST_BYTES
from vault.model.approvals import NEVER, Approval, SealedSecret, SecretContent
from vault.model.base import Model, Request
from vault.model.graph import DEFAULT_RUN
from vault.model.zones import Zone
from vault.operations.memory import RememberRequest
from vault.operations.secrets import SetSecretRequest
from vault.storage.database import Database

_PREFIX = "held_write:"
_TITLE_LENGTH = 200
_CHANGES_A_RULE = ", which changes a confirmed rule"
# The request comes back inside the reviewer's own, quoted once more.
_LARGEST = REQUEST_BYTES // 4


class HeldCall(Model):
    """What the envelope holds."""

    approval: str
    operation: str
    arguments: Any
    ticket: str
    project_ids: tuple[str, ...]
    run: str = DEFAULT_RUN
    folder: str | None = None
    zone: Zone = Zone()


class _Stored(Model):
    approval: Approval
    fingerprint: str
    project: str | None
    sealed: SealedSecret

    def entry(self) -> QueuedRequest:
        claim = Claim("write", self.fingerprint, self.approval.agent, self.project)
        return QueuedRequest(self.approval, claim, None, "")


def hold(call: Call, operation: str, arguments: object, request: Request, write: WriteNeedsApproval) -> Model:
    """Queues a write and raises. If it repeats a call that was just approved, gives that call's reply."""
    queue, caller = call.governance.approvals, call.caller
    claim = Claim("write", _fingerprint(call, operation, request), caller.agent, caller.project_id)
    preview = preview_of(call.classifier, _spelled_out(call, request))
    with call.db.transaction():
        expire_requests(call)
    with call.db.transaction():
        entry = queue.entry_for(claim, "")
        if entry is None:
            check_room(call, claim, write.memory, None)
            held = HeldCall(
                approval=random_id(),
                operation=operation,
                arguments=arguments,
                ticket=caller.ticket,
                project_ids=caller.project_ids,
                run=caller.run,
                folder=caller.folder,
                zone=caller.zone,
            )
            entry = _store(call, held, claim, write, preview)
        elif entry.answer is not None:
            call.db.on_commit(partial(queue.remove, entry))
        answer = entry.answer
    if answer is None:
        what = "a write to the global store" if write.rule is None else "a change to a confirmed rule"
        raise ApprovalPending(
            f"Human approval required for {what}. The write is held as request "
            f"{entry.approval.id} in `lockleaf` (or `lockleaf approvals approve`), and is carried out once "
            "approved. Tell the person; there is no need to repeat this call"
        )
    if answer.receipt is None:
        raise refusal_by_person(answer)
    return answer.receipt


def _spelled_out(call: Call, request: Request) -> Request:
    """A correction that is named only by its id is shown with its text, since that is what is approved."""
    if isinstance(request, SetSecretRequest):
        return request.model_copy(update={"value": "[SEALED:secret]"})
    if not (isinstance(request, RememberRequest) and request.id and request.supersedes):
        return request
    with call.db.reading():
        shown = call.gate.admit([call.gate.find(request.id)], as_use=False)
    return request.model_copy(update={"text": shown[0].text}) if shown else request


def held_entries(call: Call) -> list[QueuedRequest]:
    rows = call.db.column("SELECT value FROM local WHERE name GLOB ?", (f"{_PREFIX}*",))
    entries = [_Stored.model_validate_json(row).entry() for row in rows]
    return sorted(entries, key=lambda entry: entry.approval.requested_at)


def envelope_of(call: Call, entry: QueuedRequest) -> SealedSecret:
    return _Stored.model_validate_json(call.db.local(_PREFIX + entry.approval.id)).sealed


def reseal_held(db: Database, reseal: Callable[[SealedSecret], SealedSecret]) -> None:
    for name, value in db.rows("SELECT name, value FROM local WHERE name GLOB ?", (f"{_PREFIX}*",)):
        stored = _Stored.model_validate_json(value)
        stored.sealed = reseal(stored.sealed)
        db.set_local(name, stored.model_dump_json())


def discard(call: Call, entry: QueuedRequest) -> None:
    """Erases what is stored of a request, if it is a held write."""
    if entry.claim.kind == "write":
        call.db.execute("DELETE FROM local WHERE name = ?", (_PREFIX + entry.approval.id,))
        call.db.scrub_on_commit()


def _store(
    call: Call, held: HeldCall, claim: Claim, write: WriteNeedsApproval, preview: list[str]
) -> QueuedRequest:
    content = SecretContent(text=held.model_dump_json(), store=write.store)
    if len(content.text.encode()) > _LARGEST:
        raise Limit("this write needs a person's approval, and is too large to hold; send it in parts")
    rule = [f"confirmed rule: {shorten(write.rule, _TITLE_LENGTH, placeholder=' …')}"] if write.rule else []
    stub = "\n".join([f"{held.operation} by {claim.agent}", *rule, *preview])
    envelope = seal(call.services.public.sealing, content, id=held.approval, space=write.store, stub=stub)
    observed = call.caller.observe()
    approval = Approval(
        id=held.approval,
        kind="write",
        agent=claim.agent,
        project=project_name(call),
        memory=write.memory,
        title=shorten("; ".join(preview[:20]), _TITLE_LENGTH, placeholder=" …"),
        reason=f"{held.operation} in {write.store}{_CHANGES_A_RULE * (write.rule is not None)}",
        program=observed.program if observed else None,
        requested_at=call.now,
        expires_at=NEVER,
    )
    stored = _Stored(
        approval=approval,
        fingerprint=claim.subject,
        project=claim.project,
        sealed=SealedSecret(id=approval.id, space=write.store, stub=stub, envelope=envelope),
    )
    call.db.set_local(_PREFIX + approval.id, stored.model_dump_json())
    return announce(call, replace(stored.entry(), observed=observed))


def _fingerprint(call: Call, operation: str, request: Request) -> str:
    """Knows a repeat. It is slow on purpose, since the request may hold a password that could be guessed."""
    words = json.dumps([operation, request.model_dump(mode="json")], sort_keys=True)
    salt = call.graph.ids.id_for("held write", call.caller.agent, call.caller.project_id)
    return scrypt(words.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()
