"""The limit on the vault's size. It refuses new content, and never makes room by destroying any."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vault.errors import Limit
from vault.governance.classification.screening import Screened
from vault.graph.writer import Writer
from vault.model.graph import Edge, Node

if TYPE_CHECKING:
    from vault.engine import Engine

_MEGABYTE = 2**20
_MEASURE_EVERY_SECONDS = 1.0


class Room:
    """Use it inside a transaction."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._log = Path(f"{engine.home.database}-wal")
        self._other_files = 0
        self._measured_at: float | None = None

    @property
    def limit(self) -> int:
        return int(self._engine.policy.gc.max_size_mb * _MEGABYTE)

    def used(self) -> int:
        """The database's pages in use, this transaction's included, and every other file in the folder."""
        now, home, db = time.monotonic(), self._engine.home, self._engine.db
        if self._measured_at is None or now - self._measured_at > _MEASURE_EVERY_SECONDS:
            others = (path for path in home.root.rglob("*") if path not in (home.database, self._log))
            self._other_files, self._measured_at = sum(map(_size_of, others)), now
        return db.size_bytes() - db.free_bytes() + self._other_files

    def require(self) -> None:
        used = self.used()
        if used > self.limit:
            raise Limit(
                f"the vault is full: gc.max_size_mb is {self._engine.policy.gc.max_size_mb:g}, so this was "
                "not stored. A person can free room with `lockleaf purge`, or raise it with "
                "`lockleaf policy set`"
            )
        # The write-ahead log only repeats pages, so it is emptied instead of counted.
        if used + _size_of(self._log) > self.limit:
            self._engine.db.scrub_on_commit()


class BoundedWriter(Writer):
    """Checks after writing, so that what would overfill the vault is rolled back whole."""

    _is_replacing = False
    _is_batching = False
    _grew = False

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Measures once, at the end of many writes in one transaction."""
        self._is_batching, self._grew = True, False
        try:
            yield
        finally:
            self._is_batching = False
        if self._grew:
            self._require_room()

    def add(self, *arguments: Any, **fields: Any) -> tuple[Node, bool]:
        added = super().add(*arguments, **fields)
        self._require_room()
        return added

    def link(self, *arguments: Any, **terms: Any) -> tuple[Edge, bool]:
        edge, is_new = super().link(*arguments, **terms)
        if is_new:
            self._require_room()
        return edge, is_new

    def replace(self, old: Node, screened: Screened) -> Node:
        """A full vault must not stop a memory from being sealed."""
        self._is_replacing = True
        try:
            return super().replace(old, screened)
        finally:
            self._is_replacing = False

    def _require_room(self) -> None:
        self._grew = True
        if not (self._is_replacing or self._is_batching):
            self._engine.room.require()


def _size_of(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size if path.is_file() else 0
    return 0
