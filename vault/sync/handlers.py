"""The operations of sync."""

from vault.call import Call
from vault.errors import Invalid
from vault.governance.classification.paths import masked_paths, with_masked_paths
from vault.model.sync import SyncState
from vault.operations.base import Nothing
from vault.operations.sync import SetSyncRequest


def state(call: Call, request: Nothing) -> SyncState:
    with call.db.transaction(durable=False):
        return with_masked_paths(call.engine.classifier, call.engine.sync.state())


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
            url = request.destination and masked_paths(call.engine.classifier, request.destination.url)
            call.audit("sync_changed", None, url=url)
        call.engine.sync.exchange()
    return state(call, Nothing())
