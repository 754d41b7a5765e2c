"""Brings the queue into line with the vault: its held writes at first, and then each new policy."""

from functools import partial

from vault.call import KEEPER, Call
from vault.engine import Engine
from vault.governance.approvals.expiry import record_outcome
from vault.governance.approvals.held import discard, held_entries
from vault.governance.approvals.queue import Entry
from vault.model.events import EventType
from vault.model.graph import Node


def load_held_writes(engine: Engine) -> None:
    queue = engine.approvals
    if queue.is_loaded:
        return
    with engine.db.transaction():
        if not queue.is_loaded:
            for entry in held_entries(Call(engine, KEEPER)):
                queue.add(entry)
            engine.graph.watchers.append(partial(_drop_outdated_receipts, engine))
            queue.is_loaded = True


def apply_policy(engine: Engine) -> None:
    """Ends every request, uncollected approval and grant that the policy has come to deny."""
    queue = engine.approvals
    if queue.checked_against is engine.policy:
        return
    with engine.db.transaction():
        call = Call(engine, KEEPER)
        for entry in [*queue.entries.values(), *queue.grants.values()]:
            is_over = entry.answer and (entry.answer.receipt or not entry.answer.approved)
            if not is_over and (reason := _denial(engine, entry)):
                _end(call, entry, reason)
        engine.db.on_commit(partial(setattr, queue, "checked_against", engine.policy))


def _denial(engine: Engine, entry: Entry) -> str | None:
    claim = entry.claim
    if claim.kind == "write":
        return "the policy denies global writes" if engine.policy.global_writes == "deny" else None
    node = engine.graph.nodes.get(claim.subject)
    if node is None or entry.asker is None:
        return None
    verdict = Call(engine, engine.placed(entry.asker)).gate.verdict(node, unsealed=True)
    return verdict.reason if verdict.effect == "deny" else None


def _end(call: Call, entry: Entry, reason: str) -> None:
    if entry.answer is None:
        discard(call, entry)
        record_outcome(call, entry, "denied", EventType.APPROVAL_DENIED, by="supervisor", reason=reason)
    else:
        record_outcome(call, entry, "revoked", EventType.APPROVAL_REVOKED, by="supervisor", reason=reason)
    call.db.on_commit(partial(call.engine.approvals.remove, entry))


def _drop_outdated_receipts(engine: Engine, old: Node | None, new: Node | None) -> None:
    """Once a memory has gone or come back, repeating an approved write may be meant to do it again."""
    if old and (new is None or (old.hidden, old.superseded_by) != (new.hidden, new.superseded_by)):
        engine.db.on_commit(engine.approvals.drop_receipts)
