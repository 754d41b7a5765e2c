"""The operations of importing, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.importing import batch, following, journal
from vault.operations.importing import IMPORT, SETTLE_IMPORT, UNDO_IMPORT

HANDLERS = [
    bind(IMPORT, batch.import_batch),
    bind(SETTLE_IMPORT, following.settle),
    bind(UNDO_IMPORT, journal.undo_import),
]
