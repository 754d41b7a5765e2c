"""Notes what the next exchange must act on besides the log: uses to send, and erasures."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vault.access.services import Services
from vault.maintenance.sync.erasure import ErasureState, erasure_state
from vault.maintenance.sync.graph_uses import RESOLUTION_SECONDS
from vault.maintenance.sync.ledger import Ledger
from vault.model.graph import Node


class Tracker:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._ledger = Ledger(services.db)
        self.destination = self._ledger.destination
        self._receiver: int | None = None
        self._erased_by_receiver = 0

    def watch(self, old: Node | None, new: Node | None) -> None:
        if self.destination is None or old is None or old.session_id:
            return
        if new is None:
            self._db.execute("DELETE FROM sync_uses WHERE node = ?", (old.key,))
            if erasure_state(self._services, old.id, replicas=1) is ErasureState.ERASED:
                self.note_erasure()
            else:
                self.note_expiry()
        elif _hour(old) != _hour(new) and self._receiver != threading.get_ident():
            self._db.execute("INSERT OR IGNORE INTO sync_uses VALUES (?)", (new.key,))

    def note_erasure(self) -> None:
        """Records an erasure: any file now in the remote may hold what should be gone."""
        self._ledger.note_erasure()
        self._erased_by_receiver += self._receiver == threading.get_ident()

    def note_expiry(self) -> None:
        """An erasure that nobody chose. Those of a day share one checkpoint."""
        self._ledger.note_expiry(self._services.clock().timestamp())

    @contextmanager
    def receiving(self) -> Iterator[Callable[[], int]]:
        """Wraps the import of a file. Yields a function: how many erasures that file is clean of."""
        with self._db.transaction(durable=False):
            before = self._ledger.erasures
        self._receiver, self._erased_by_receiver = threading.get_ident(), 0
        try:
            yield lambda: before + self._erased_by_receiver
        finally:
            self._receiver = None


def _hour(node: Node) -> int:
    return int(node.used_at.timestamp() // RESOLUTION_SECONDS)
