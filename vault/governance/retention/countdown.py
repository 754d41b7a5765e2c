"""When a node's countdown ends, and what happens then."""

from datetime import timedelta
from typing import TYPE_CHECKING

from vault.model.graph import Node, Space
from vault.model.vocabulary import Fate, Level

if TYPE_CHECKING:
    from vault.engine import Engine

UNDO_PERIOD = timedelta(days=7)


class Countdown:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine

    def set(self, node: Node, space: Space) -> None:
        """Fills in the node's `expires_at` and `fate`."""
        if node.forgotten_at:
            node.expires_at, node.fate = node.forgotten_at + UNDO_PERIOD, Fate.DELETED
            return
        days = self._engine.policy.retention(node.level).max_retention_days
        node.expires_at = node.used_at + timedelta(days=days)
        node.fate = Fate.ARCHIVED if node.level.rank >= Level.SENSITIVE.rank else Fate.DORMANT
        if node.ttl_at and node.ttl_at <= node.expires_at:
            node.expires_at, node.fate = node.ttl_at, Fate.DELETED
