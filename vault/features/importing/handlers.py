"""The operations of importing, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.importing import batch
from vault.operations.importing import IMPORT

HANDLERS = [bind(IMPORT, batch.import_batch)]
