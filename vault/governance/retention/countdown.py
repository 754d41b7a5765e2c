"""When a node's countdown ends, and what happens then."""

from datetime import timedelta

from vault.model.graph import Node, Space
from vault.model.vocabulary import Fate, Level

UNDO_PERIOD = timedelta(days=7)

_DAYS = {Level.PUBLIC: 365, Level.NORMAL: 90, Level.SENSITIVE: 30, Level.SECRET: 30}


class Countdown:
    def set(self, node: Node, space: Space) -> None:
        """Fills in the node's `expires_at` and `fate`."""
        if node.forgotten_at:
            node.expires_at, node.fate = node.forgotten_at + UNDO_PERIOD, Fate.DELETED
            return
        node.expires_at = node.used_at + timedelta(days=_DAYS[node.level])
        node.fate = Fate.ARCHIVED if node.level.rank >= Level.SENSITIVE.rank else Fate.DORMANT
        if node.ttl_at and node.ttl_at <= node.expires_at:
            node.expires_at, node.fate = node.ttl_at, Fate.DELETED
