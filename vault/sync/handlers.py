"""The operations of sync."""

from vault.call import Call
from vault.errors import Invalid
from vault.model.sync import SyncState
from vault.operations.base import Nothing
from vault.operations.sync import SetSyncRequest


def state(call: Call, request: Nothing) -> SyncState:
    with call.db.transaction(durable=False):
        return call.engine.sync.state()


def sync(call: Call, request: Nothing) -> SyncState:
    if state(call, request).url is None:
        raise Invalid("this vault syncs nowhere yet. Name a folder or bucket once: `lockleaf sync URL`")
    with call.engine.background.not_serving():
        call.engine.sync.exchange()
    return state(call, request)


def set_destination(call: Call, request: SetSyncRequest) -> SyncState:
    with call.engine.background.not_serving():
        call.engine.sync.move_to(request.destination)
        with call.db.transaction():
            call.audit("sync_changed", None, url=request.destination and request.destination.url)
        call.engine.sync.exchange()
    return state(call, Nothing())
