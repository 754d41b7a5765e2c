"""Brings the queue into line with the vault: its held writes at first, and then each new policy."""

from functools import partial

from vault.access.call import Call
from vault.access.callers import place_caller
from vault.access.services import Services
from vault.features.approvals.expiry import record_outcome
from vault.features.approvals.held_writes import discard, held_entries
from vault.governance.approval_queue import QueuedRequest
from vault.model.caller import KEEPER
from vault.model.events import EventType
from vault.model.graph import Node


def load_held_writes(services: Services) -> None:
    queue = services.governance.approvals
    if queue.is_loaded:
        return
    with services.db.transaction():
        if not queue.is_loaded:
            for entry in held_entries(Call(services, KEEPER)):
                queue.add(entry)
            services.graph.watchers.append(partial(_drop_outdated_receipts, services))
            queue.is_loaded = True


def apply_policy(services: Services) -> None:
    """Ends every request, uncollected approval and grant that the policy has come to deny."""
    queue = services.governance.approvals
    if queue.checked_against is services.policy:
        return
    with services.db.transaction():
        call = Call(services, KEEPER)
        for entry in [*queue.entries.values(), *queue.grants.values()]:
            is_over = entry.answer and (entry.answer.receipt or not entry.answer.approved)
            if not is_over and (reason := _denial(services, entry)):
                _end(call, entry, reason)
        services.db.on_commit(partial(setattr, queue, "checked_against", services.policy))


def _denial(services: Services, entry: QueuedRequest) -> str | None:
    claim = entry.claim
    if claim.kind == "write":
        target = services.graph.nodes.get(entry.approval.memory or "")
        is_in_project = target is not None and services.graph.spaces[target.space].project is not None
        is_denied = services.policy.global_writes == "deny" and not (entry.answer is None and is_in_project)
        return "the policy denies global writes" if is_denied else None
    node = services.graph.nodes.get(claim.subject)
    if node is None or entry.asker is None:
        return None
    verdict = Call(services, place_caller(services, entry.asker)).gate.verdict(node, unsealed=True)
    return verdict.reason if verdict.effect == "deny" else None


def _end(call: Call, entry: QueuedRequest, reason: str) -> None:
    if entry.answer is None:
        discard(call, entry)
        record_outcome(call, entry, "denied", EventType.APPROVAL_DENIED, by="supervisor", reason=reason)
    else:
        record_outcome(call, entry, "revoked", EventType.APPROVAL_REVOKED, by="supervisor", reason=reason)
    call.db.on_commit(partial(call.governance.approvals.remove, entry))


def _drop_outdated_receipts(services: Services, old: Node | None, new: Node | None) -> None:
    """Once a memory has gone or come back, repeating an approved write may be meant to do it again."""
    if old and (new is None or (old.hidden, old.superseded_by) != (new.hidden, new.superseded_by)):
        services.db.on_commit(services.governance.approvals.drop_receipts)
