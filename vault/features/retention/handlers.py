"""The operations of retention, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.retention import archive, countdowns, overrides
from vault.operations import retention

HANDLERS = [
    bind(retention.EXPORT_ARCHIVE, archive.export),
    bind(retention.LIST_ARCHIVE, archive.search),
    bind(retention.LIST_RETENTION, countdowns.countdowns),
    bind(retention.EXTEND, overrides.extend),
    bind(retention.PIN, overrides.pin),
    bind(retention.PURGE, overrides.purge),
    bind(retention.RESTORE, overrides.restore),
    bind(retention.UNPIN, overrides.unpin),
]
