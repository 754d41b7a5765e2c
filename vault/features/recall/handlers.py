"""The operations of recall, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.recall import cortex, recall
from vault.operations.cortex import MEMORY_SEARCH
from vault.operations.recall import RECALL

HANDLERS = [bind(MEMORY_SEARCH, cortex.search), bind(RECALL, recall.recall)]
