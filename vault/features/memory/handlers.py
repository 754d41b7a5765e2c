"""The operations of memory, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.memory import forget, remember, revert, show
from vault.operations import memory

HANDLERS = [
    bind(memory.FORGET, forget.forget),
    bind(memory.UNDO, forget.undo),
    bind(memory.REMEMBER, remember.remember),
    bind(memory.REVERT, revert.revert),
    bind(memory.SHOW, show.show),
]
