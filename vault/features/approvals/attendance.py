"""Whether anyone is left to collect the answer to a request."""

from functools import partial

from vault.access.call import Call
from vault.governance.approval_queue import QueuedRequest
from vault.model.events import EventType
from vault.operations.base import Done, Nothing


def is_gone(call: Call, entry: QueuedRequest) -> bool:
    """Whether whoever asked has left. A held write needs nobody: it is carried out anyway."""
    if entry.asker is None or entry.is_expected_back:
        return False
    return not (entry.asker.is_connected() or call.services.presence.is_connected(entry.asker))


def announce_changes(call: Call, entry: QueuedRequest) -> None:
    if (gone := is_gone(call, entry)) != entry.was_gone:
        call.db.on_commit(partial(setattr, entry, "was_gone", gone))
        call.publish(
            EventType.APPROVAL_CHANGED, None, space=entry.space, approval=entry.approval.id, gone=gone
        )


def keep(call: Call, request: Nothing) -> Done:
    """Keeps the caller's requests open once it stops waiting, since it has passed its ticket on."""
    for entry in call.governance.approvals.pending():
        if entry.ticket == call.caller.ticket:
            entry.is_expected_back = True
    return Done()
