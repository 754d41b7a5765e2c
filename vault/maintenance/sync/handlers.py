"""The operations of sync."""

from functools import partial

from vault.access.call import Call
from vault.access.handler import Binding, bind
from vault.errors import Invalid
from vault.governance.classification.paths import masked_paths, with_masked_paths
from vault.maintenance.sync.syncer import Syncer
from vault.model.sync import SyncState
from vault.operations.base import Nothing
from vault.operations.sync import SET_SYNC, SYNC, SYNC_STATE, SetSyncRequest


def state(syncer: Syncer, call: Call, request: Nothing) -> SyncState:
    with call.db.transaction(durable=False):
        return with_masked_paths(call.classifier, syncer.state())


def sync(syncer: Syncer, call: Call, request: Nothing) -> SyncState:
    if state(syncer, call, request).url is None:
        raise Invalid("this vault syncs nowhere yet. Name a folder or bucket once: `lockleaf sync URL`")
    with call.background.not_serving():
        syncer.exchange()
    return state(syncer, call, request)


def set_destination(syncer: Syncer, call: Call, request: SetSyncRequest) -> SyncState:
    with call.background.not_serving():
        syncer.move_to(request.destination)
        with call.db.transaction():
            url = request.destination and masked_paths(call.classifier, request.destination.url)
            call.audit("sync_changed", None, url=url)
        syncer.exchange()
    return state(syncer, call, Nothing())


def handlers(syncer: Syncer) -> list[Binding]:
    return [
        bind(SET_SYNC, partial(set_destination, syncer)),
        bind(SYNC_STATE, partial(state, syncer)),
        bind(SYNC, partial(sync, syncer)),
    ]
