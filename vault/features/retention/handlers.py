"""The operations of retention, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.retention import archive, listing, overrides
from vault.operations import archive as declared
from vault.operations import retention

HANDLERS = [
    bind(declared.EXPORT_ARCHIVE, archive.export),
    bind(declared.LIST_ARCHIVE, archive.search),
    bind(retention.LIST_RETENTION, listing.countdowns),
    bind(retention.EXTEND, overrides.extend),
    bind(retention.PIN, overrides.pin),
    bind(retention.PURGE, overrides.purge),
    bind(declared.RESTORE, overrides.restore),
    bind(retention.UNPIN, overrides.unpin),
]
