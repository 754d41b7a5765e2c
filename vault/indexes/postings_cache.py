"""Keeps the uses of common terms in memory: reading 20,000 from FTS5 costs as much as a recall."""

from array import array
from collections.abc import Callable, Iterable

import numpy as np

from vault.indexes.catalog import Keys
from vault.storage.database import Database

_WORTH_KEEPING = 40
_MOST_USES = 4_000_000
# Readers wait while additions are applied.
_MOST_ADDED = 2000


class PostingsCache:
    """It holds what is committed. A transaction that has changed any term reads past it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._uses: dict[str, array[int]] = {}
        self._size = 0
        self._changes: list[tuple[int, Iterable[str]] | None] = []
        """The open transaction's additions. None stands for a removal."""

    def get(self, term: str, read: Callable[[], Keys]) -> Keys:
        if self._changes and self._db.is_writing:
            return read()
        if (kept := self._uses.get(term)) is not None:
            return np.array(kept, np.int64)
        keys = read()
        if len(keys) >= _WORTH_KEEPING:
            if self._size > _MOST_USES:
                self._empty()
            self._uses[term] = array("q", keys.tobytes())
            self._size += len(keys)
        return keys

    def add(self, key: int, terms: Iterable[str]) -> None:
        self._stage((key, terms))

    def clear(self) -> None:
        self._stage(None)

    def _stage(self, change: tuple[int, Iterable[str]] | None) -> None:
        if not self._changes:
            self._db.on_commit(self._apply)
            self._db.on_rollback(self._changes.clear)
        self._changes.append(change)

    def _apply(self) -> None:
        if None in self._changes or len(self._changes) > _MOST_ADDED:
            self._empty()
        else:
            for key, terms in filter(None, self._changes):
                for term in filter(self._uses.__contains__, terms):
                    self._uses[term].append(key)
                    self._size += 1
        self._changes.clear()

    def _empty(self) -> None:
        self._uses.clear()
        self._size = 0
