"""Exchanging changes with other replicas."""

from vault.model.base import Request
from vault.model.sync import Destination, SyncState
from vault.operations.base import Nothing, Operation


class SetSyncRequest(Request):
    destination: Destination | None = None
    """None stops syncing."""


_HANDLERS = "vault.sync.handlers"

SYNC = Operation("sync", Nothing, SyncState, f"{_HANDLERS}:sync", stepwise=True)
SYNC_STATE = Operation("sync.state", Nothing, SyncState, f"{_HANDLERS}:state")
SET_SYNC = Operation(
    "sync.set", SetSyncRequest, SyncState, f"{_HANDLERS}:set_destination", reviewer_only=True, stepwise=True
)
