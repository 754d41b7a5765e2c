"""Exchanging changes with other replicas."""

from vault.model.base import Request
from vault.model.sync import Destination, SyncState
from vault.operations.base import Nothing, Operation


class SetSyncRequest(Request):
    destination: Destination | None = None
    """None stops syncing."""


SYNC = Operation("sync", Nothing, SyncState, stepwise=True)
SYNC_STATE = Operation("sync.state", Nothing, SyncState)
SET_SYNC = Operation("sync.set", SetSyncRequest, SyncState, reviewer_only=True, stepwise=True)
