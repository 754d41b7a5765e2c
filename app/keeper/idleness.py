"""How long nobody has used the vault. By the wall clock, so time asleep counts."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from vault.access.services import Services


class IdleTimer:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._guard = threading.Lock()
        self._calls = 0
        self._last_used = services.clock()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    def is_time_to_lock(self) -> bool:
        allowed = timedelta(minutes=self._services.policy.keeper.lock_after_idle_minutes)
        with self._guard:
            return bool(allowed) and not self._calls and self._services.clock() - self._last_used >= allowed

    def _count(self, change: int) -> None:
        with self._guard:
            self._calls += change
            self._last_used = self._services.clock()
