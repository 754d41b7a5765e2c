"""Keeps the uses of common terms in memory: reading 20,000 from FTS5 costs as much as a recall."""

from array import array
from collections.abc import Callable, Iterable

import numpy as np

from vault.indexes.catalog import Keys

_WORTH_KEEPING = 40
_MOST_USES = 4_000_000


class PostingsCache:
    def __init__(self) -> None:
        self._uses: dict[str, array[int]] = {}
        self._size = 0

    def get(self, term: str, read: Callable[[], Keys]) -> Keys:
        if (kept := self._uses.get(term)) is not None:
            return np.array(kept, np.int64)
        keys = read()
        if len(keys) >= _WORTH_KEEPING:
            if self._size > _MOST_USES:
                self.clear()
            self._uses[term] = array("q", keys.tobytes())
            self._size += len(keys)
        return keys

    def add(self, key: int, terms: Iterable[str]) -> None:
        for term in terms:
            if (kept := self._uses.get(term)) is not None:
                kept.append(key)
                self._size += 1

    def clear(self) -> None:
        self._uses.clear()
        self._size = 0
