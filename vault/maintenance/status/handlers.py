"""The operations of status, each with the function that answers it."""

from functools import partial

from vault.access.handler import Binding, bind
from vault.features.capture.follower import Follower
from vault.maintenance.backup.schedule import Backups
from vault.maintenance.gc.collector import Collector
from vault.maintenance.status import overview
from vault.maintenance.status.status import spaces, status
from vault.maintenance.sync.syncer import Syncer
from vault.operations.overview import AGENTS
from vault.operations.status import SPACES, STATUS


def handlers(collector: Collector, syncer: Syncer, backups: Backups, follower: Follower) -> list[Binding]:
    return [
        bind(AGENTS, overview.agents),
        bind(SPACES, spaces),
        bind(STATUS, partial(status, collector, syncer, backups, follower)),
    ]
