"""The operations of recall, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.recall import memory_search, recall
from vault.operations.recall import MEMORY_SEARCH, RECALL

HANDLERS = [bind(MEMORY_SEARCH, memory_search.search), bind(RECALL, recall.recall)]
