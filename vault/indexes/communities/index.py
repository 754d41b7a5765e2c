"""Keeps each store's communities up to date, in the background."""

import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from math import ceil

import numpy as np

from vault.background import Background
from vault.clock import Clock
from vault.indexes.catalog import Mask
from vault.indexes.communities.partition import Partition, partition_of
from vault.indexes.communities.ties import LARGEST_SCANNED, Neighbours, edge_ties
from vault.indexes.corpus import Corpus
from vault.indexes.searchable import reads_the_same
from vault.indexes.semantic.index import SemanticIndex
from vault.model.event_bus import EventBus
from vault.model.events import Event, EventType
from vault.model.graph import Edge, Node

_WORKER = "communities"
_SMALL_STORE = 2000
_QUIET_SECONDS = 2
_LONGEST_WAIT_FOR_QUIET_SECONDS = 30
_LONGEST_STALE_SECONDS = 3600
_ENOUGH_SHARE = 0.05
_LONGEST_CATCH_UP_SECONDS = 5.0


@dataclass
class _Changes:
    first_at: datetime
    last_at: datetime
    count: int = 0
    rewritten: set[int] = field(default_factory=set)
    is_awaited: bool = False


class Communities:
    def __init__(
        self, corpus: Corpus, semantic: SemanticIndex, background: Background, events: EventBus, clock: Clock
    ) -> None:
        self._corpus = corpus
        self._semantic = semantic
        self._background = background
        self._events = events
        self._clock = clock
        self.partitions: dict[str, Partition] = {}
        self._changes: dict[str, _Changes] = {}
        """Changed only inside a transaction."""
        self._sizes: dict[str, int] = {}
        self._neighbours = Neighbours(None)
        self._job: Iterator[None] | None = None
        self._under_way: str | None = None
        self._progress = threading.Condition()
        self._note_all()

    def start(self) -> None:
        self._background.start(_WORKER, self._step, idle_seconds=1)

    def watch(self, old: Node | None, new: Node | None) -> None:
        is_same = reads_the_same(old, new)
        if old and new and is_same and (old.hidden, old.superseded_at) == (new.hidden, new.superseded_at):
            return
        if (node := new or old) and not node.session_id:
            rewritten = old.key if old and not is_same else None
            self._corpus.db.on_commit(partial(self._note, node.space, rewritten))

    def watch_edge(self, edge: Edge) -> None:
        self._corpus.db.on_commit(partial(self._note, edge.space))

    def is_behind(self, space_ids: Collection[str]) -> bool:
        return any(space in self._changes or space == self._under_way for space in space_ids)

    def catch_up(self, space_ids: Collection[str]) -> None:
        """Waits until the small stores' communities are current. Call it outside any transaction."""
        if not self.is_behind(space_ids):
            return
        self._semantic.catch_up(space_ids)
        with self._corpus.db.reading():
            sizes = self._corpus.catalog.count_by_space(self._clock())
            small = [space for space in space_ids if sizes[space] <= _SMALL_STORE]
            for space in self._changes.keys() & small:
                self._changes[space].is_awaited = True
        self._background.wake(_WORKER)
        with self._background.not_serving(), self._progress:
            self._progress.wait_for(lambda: not self.is_behind(small), _LONGEST_CATCH_UP_SECONDS)

    def _note(self, space_id: str, rewritten: int | None = None) -> None:
        space = self._corpus.graph.spaces.get(space_id)
        if space is not None and space.kind == "store":
            now = self._clock()
            changes = self._changes.get(space_id) or self._changes.setdefault(space_id, _Changes(now, now))
            changes.last_at = now
            changes.count += 1
            if rewritten is not None:
                changes.rewritten.add(rewritten)

    def _note_all(self) -> None:
        self._sizes.clear()
        for space in self._corpus.graph.spaces:
            self._note(space.id)

    def _step(self) -> bool:
        self._job = self._job or self._next_job()
        if self._job is None:
            return False
        try:
            next(self._job)
        except StopIteration:
            self._end_job()
        except Exception:
            with self._corpus.db.transaction(durable=False):
                self._note(self._under_way or "")
            self._end_job()
            raise
        return True

    def _end_job(self) -> None:
        with self._progress:
            self._job = self._under_way = None
            self._progress.notify_all()

    def _next_job(self) -> Iterator[None] | None:
        if not self._changes and self._neighbours.vectors is self._semantic.vectors:
            return None
        with self._corpus.db.transaction(durable=False):
            if self._neighbours.vectors is not self._semantic.vectors:
                self._neighbours = Neighbours(self._semantic.vectors)
                self._note_all()
            for space in sorted(self._changes, key=lambda space: not self._changes[space].is_awaited):
                if not self._is_due(space):
                    continue
                inside = self._corpus.catalog.in_spaces({space}) & (
                    self._corpus.catalog.superseded_at == np.inf
                )
                if self._has_vectors(inside, self._changes[space]):
                    self._under_way = space
                    return self._redo(space, inside, self._changes.pop(space))
        return None

    def _is_due(self, space: str) -> bool:
        changes, size, now = self._changes[space], self._sizes.get(space, 0), self._clock()
        quiet, stale = (abs((now - then).total_seconds()) for then in (changes.last_at, changes.first_at))
        matters = size <= _SMALL_STORE or changes.count >= size * _ENOUGH_SHARE
        has_settled = quiet >= _QUIET_SECONDS or stale >= _LONGEST_WAIT_FOR_QUIET_SECONDS
        return changes.is_awaited or (matters and has_settled) or stale >= _LONGEST_STALE_SECONDS

    def _has_vectors(self, inside: Mask, changes: _Changes) -> bool:
        """Nearly all that it will get. Without a model, edges alone make the communities."""
        semantic, size = self._semantic, int(np.count_nonzero(inside))
        if semantic.vectors is None:
            return semantic.model_name is None
        missing = semantic.count_waiting(inside)
        missing += semantic.vectors.unlinked if size > LARGEST_SCANNED else 0
        # A text that the model keeps failing on must not hold up the rest for ever.
        waited = (self._clock() - changes.first_at).total_seconds()
        return missing <= (ceil(size * _ENOUGH_SHARE) if waited >= _LONGEST_WAIT_FOR_QUIET_SECONDS else 0)

    def _redo(self, space: str, inside: Mask, changes: _Changes) -> Iterator[None]:
        # Lookups clip a later key to the last place, which must therefore be outside.
        inside = np.append(inside, False)
        if changes.rewritten:
            self._neighbours.forget(np.fromiter(changes.rewritten, np.int64))
        ties = np.concatenate(
            [
                (yield from edge_ties(self._corpus.db, self._clock(), inside)),
                (yield from self._neighbours.ties(inside)),
            ]
        )
        found = partition_of(ties, self._background.stopping)
        if self._background.stopping.is_set():
            return
        with self._corpus.db.transaction(durable=False):
            before = self.partitions.pop(space, None)
            if found is not None:
                self.partitions[space] = found
        self._sizes[space] = int(np.count_nonzero(inside))
        if not (found.is_like(before) if found else before is None):
            self._events.publish(Event(type=EventType.COMMUNITY_UPDATED, at=self._clock(), space=space))
