"""Which memories each correction hides, and when its `ttl` ends."""

from collections import defaultdict
from datetime import datetime
from functools import partial
from heapq import heappop, heappush

import numpy as np

from vault.graph import index_rows
from vault.indexes.corpus import Corpus
from vault.model.graph import Node


class Corrections:
    """An index of candidates. Each is checked against the database, so a rollback can't mislead it."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._hidden_by: dict[str, set[int]] = defaultdict(set)
        self._ends: list[tuple[datetime, str]] = []
        self._is_ending = False
        keys = np.flatnonzero(self._corpus.catalog.superseded_at != np.inf).tolist()
        for key, correction_id, ttl_at in index_rows.corrections_of(corpus.db, keys):
            self._hidden_by[correction_id].add(key)
            if ttl_at:
                heappush(self._ends, (datetime.fromisoformat(ttl_at), correction_id))

    def watch(self, old: Node | None, new: Node | None) -> None:
        if new is None:
            return
        if new.superseded_by and new.superseded_by != (old and old.superseded_by):
            self._hidden_by[new.superseded_by].add(new.key)
            self._note_end(self._corpus.graph.nodes.get(new.superseded_by))
        if new.id in self._hidden_by and new.ttl_at != (old and old.ttl_at):
            self._note_end(new)

    def originals(self, correction_id: str) -> list[Node]:
        """What it supersedes, even if it has been purged. They have not passed the gate."""
        candidates = self._corpus.graph.nodes.by_keys(sorted(self._hidden_by.get(correction_id, ())))
        return [node for node in candidates if node.superseded_by == correction_id]

    def any_ended(self, now: datetime) -> bool:
        if self._is_ending and not self._corpus.db.is_writing:
            return True
        return any(end <= now for end, _ in self._ends[:1])

    def take_ended(self) -> tuple[datetime, str]:
        """The earliest end, with its correction's id. Inside a transaction."""
        self._is_ending = True
        for on_end in (self._corpus.db.on_commit, self._corpus.db.on_rollback):
            on_end(partial(setattr, self, "_is_ending", False))
        ended = heappop(self._ends)
        self._corpus.db.on_rollback(partial(heappush, self._ends, ended))
        return ended

    def _note_end(self, correction: Node | None) -> None:
        if correction is not None and correction.ttl_at is not None:
            heappush(self._ends, (correction.ttl_at, correction.id))
