"""The memories that wait for their vectors: which comes next, and which a search waits for. Thread-safe.

Work is counted in characters, which the model's time follows.
"""

import threading
from collections import Counter
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

_WORK_OF_ANY_TEXT = 40
LONG_TEXT = 2000
_BULK_WORK = 40_000
"""About 250 notes."""
_WORK_FOR_OTHERS = 2500
"""As much as a search waits for of what other agents wrote."""
_BATCH_WORK = 1000
_BATCH_TEXTS = 8


class _Text(NamedTuple):
    space: str
    author: str
    work: int


class Backlog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: dict[int, _Text] = {}
        """Short texts in stores that have no bulk backlog."""
        self._bulk: dict[int, _Text] = {}
        self._long: dict[int, None] = {}
        self._last: dict[int, None] = {}
        """Parts of sessions, which wait until no memory does."""
        self._recent_work: Counter[str] = Counter()
        self._bulk_count: Counter[str] = Counter()
        """A bulk backlog stands until its last text is done, or its tail would make searches wait."""
        self._awaited: dict[int, None] = {}

    def __len__(self) -> int:
        with self._lock:
            return len(self._recent) + len(self._bulk) + len(self._long)

    def __contains__(self, key: int) -> bool:
        with self._lock:
            return key in self._recent or key in self._bulk or key in self._long or key in self._last

    @property
    def is_awaited(self) -> bool:
        return bool(self._awaited)

    def listed(self) -> list[int]:
        with self._lock:
            return [*self._recent, *self._bulk, *self._long, *self._last]

    def is_put_off(self, key: int) -> bool:
        """Whether it lacks a vector that no search will wait for."""
        with self._lock:
            return key in self._bulk or key in self._long

    def has_bulk(self) -> bool:
        return bool(self._bulk)

    def add(self, key: int, space: str, author: str, size: int) -> None:
        text = _Text(space, author, size + _WORK_OF_ANY_TEXT)
        with self._lock:
            self._remove(key)
            if size > LONG_TEXT:
                self._long[key] = None
            elif self._bulk_count[space] or self._recent_work[space] + text.work > _BULK_WORK:
                earlier = {k: other for k, other in self._recent.items() if other.space == space}
                for moved in earlier:
                    self._remove(moved)
                self._bulk |= earlier | {key: text}
                self._bulk_count[space] += len(earlier) + 1
            else:
                self._recent[key] = text
                self._recent_work[space] += text.work

    def add_last(self, key: int) -> None:
        with self._lock:
            self._last[key] = None

    def remove(self, key: int) -> None:
        with self._lock:
            self._remove(key)

    def hurry(self, space_ids: Collection[str] | None, reader: str | None) -> list[int]:
        """Puts first, and returns, what a search of these stores waits for.

        That is the reader's own recent texts, and those of others if they are few. None stands for all.
        """
        with self._lock:
            here = {
                k: text for k, text in self._recent.items() if space_ids is None or text.space in space_ids
            }
            others = {k: text.work for k, text in here.items() if reader not in (None, text.author)}
            are_few = sum(others.values()) <= _WORK_FOR_OTHERS
            keys = [key for key in here if are_few or key not in others]
            self._awaited |= dict.fromkeys(keys)
            return keys

    def awaits_any(self, keys: list[int]) -> bool:
        return any(key in self._awaited for key in keys)

    def next_short(self) -> list[int]:
        """A batch of what is awaited, or else of the newest."""
        with self._lock:
            in_turn = (
                reversed(self._awaited)
                if self._awaited
                else chain(*map(reversed, (self._recent, self._bulk)))
            )
            batch: list[int] = []
            work = 0
            for key in in_turn:
                work += (self._recent.get(key) or self._bulk[key]).work
                if batch and (work > _BATCH_WORK or len(batch) == _BATCH_TEXTS):
                    break
                batch.append(key)
            return batch

    def next_long(self) -> list[int]:
        with self._lock:
            waiting = self._long or ({} if self._recent or self._bulk else self._last)
            return [next(reversed(waiting))] if waiting else []

    def _remove(self, key: int) -> None:
        self._awaited.pop(key, None)
        self._long.pop(key, None)
        self._last.pop(key, None)
        if text := self._recent.pop(key, None):
            self._recent_work[text.space] -= text.work
        if text := self._bulk.pop(key, None):
            self._bulk_count[text.space] -= 1
