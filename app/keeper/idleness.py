"""How long nobody has used the vault. By the wall clock, so time asleep counts."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from vault.engine import Engine


class Idleness:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._guard = threading.Lock()
        self._calls = 0
        self._last_used = engine.clock()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    def is_time_to_lock(self) -> bool:
        allowed = timedelta(minutes=self._engine.policy.keeper.lock_after_idle_minutes)
        with self._guard:
            return bool(allowed) and not self._calls and self._engine.clock() - self._last_used >= allowed

    def _count(self, change: int) -> None:
        with self._guard:
            self._calls += change
            self._last_used = self._engine.clock()
