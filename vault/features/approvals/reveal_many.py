"""Several secrets for one call. All are asked for at once, and no approval is used up until all are in."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from vault.access.call import Call
from vault.errors import ApprovalPending, Locked
from vault.features.approvals.reveal import check_supervisor, disclose
from vault.governance.approval_queue import COLLECTION_PERIOD, QueuedRequest
from vault.model.graph import Content, Node

_POLL_SECONDS = 0.25


def disclose_together(
    call: Call, memory_ids: Sequence[str], reason: str, wait_seconds: float, command: Sequence[str] = ()
) -> dict[str, Content]:
    """`disclose` for each, or for none. Call it outside any transaction."""
    wanted = list(dict.fromkeys(memory_ids))
    if len(wanted) > 1:
        _await_all(call, wanted, reason, time.monotonic() + wait_seconds, tuple(command))
        wait_seconds = 0
    contents: dict[str, Content] = {}
    served: dict[int, Node] = {}
    for memory_id in wanted:
        contents[memory_id] = disclose(call, memory_id, reason, wait_seconds, command)
        served |= call.gate.served
    call.gate.served |= served
    return contents


def _await_all(call: Call, wanted: list[str], reason: str, deadline: float, command: tuple[str, ...]) -> None:
    queue = call.governance.approvals
    needs_no_answer: set[str] = set()
    while True:
        call.refresh()
        with call.db.transaction():
            _check_each(call, wanted)
            version = queue.version
            entries = _own_entries(call, wanted, command)
            answers = {memory_id: entry.answer for memory_id, entry in entries.items()}
        for memory_id, answer in answers.items():
            if answer and not answer.approved:
                disclose(call, memory_id, reason, 0, command)  # Raises the denial.
        unasked = [each for each in wanted if each not in entries and each not in needs_no_answer]
        for memory_id in unasked:
            with suppress(ApprovalPending):
                disclose(call, memory_id, reason, 0, command)
                needs_no_answer.add(memory_id)
        if not call.caller.is_connected():
            raise Locked("the vault was locked before anyone answered. A person must run `lockleaf unlock`")
        if unasked:
            continue
        waiting = [entries[memory_id].approval.id for memory_id, answer in answers.items() if not answer]
        if not waiting:
            return
        if (left := deadline - time.monotonic()) <= 0:
            raise ApprovalPending(
                "Human approval required for SECRET memory access. Waiting in `lockleaf` (or `lockleaf "
                f"approvals approve`): {', '.join(waiting)}. Tell the person, then repeat this call"
            )
        with call.background.not_serving():
            queue.wait_for_change(version, min(left, _POLL_SECONDS))


def _check_each(call: Call, wanted: list[str]) -> None:
    """Nobody is asked for one secret if another is sure to be refused."""
    for node in map(call.gate.find, wanted):
        check_supervisor(call, node)


def _own_entries(call: Call, wanted: list[str], command: tuple[str, ...]) -> dict[str, QueuedRequest]:
    """An answer lapses only for want of a collector, so this renews those that the caller is here for."""
    caller = call.caller
    own = (caller.ticket, caller.agent, caller.project_id, command)
    call.governance.approvals.drop_lapsed_answers(call.now)
    entries = {
        entry.claim.subject: entry
        for entry in call.governance.approvals.entries.values()
        if entry.claim.subject in wanted
        and (entry.ticket, entry.claim.agent, entry.claim.project, entry.claim.command) == own
    }
    for entry in entries.values():
        if entry.answer:
            entry.answer = replace(entry.answer, until=call.now + COLLECTION_PERIOD)
    return entries
