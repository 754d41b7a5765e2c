"""What ranking needs of the edges, in arrays indexed by a node's key. Read it inside a transaction."""

from functools import partial

import numpy as np

from vault.graph import index_rows
from vault.indexes.catalog import Keys
from vault.indexes.vectors.matrix import with_room
from vault.model.graph import FOLLOWS, Edge
from vault.storage.database import Database

NOBODY = 0
"""No node has this key."""


class Links:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.types = index_rows.edge_types(db)
        self.previous: Keys = np.zeros(1, np.int64)
        self.following: Keys = np.zeros(1, np.int64)
        self._first: Keys = np.zeros(1, np.int64)
        for later, earlier in index_rows.session_links(db):
            self._join(later, earlier)

    def watch(self, edge: Edge) -> None:
        self.types.add(edge.type)
        if edge.type == FOLLOWS:
            apply = self._part if edge.removed or edge.valid_to else self._join
            self._db.on_commit(partial(apply, edge.source_key, edge.target_key))

    def cover(self, length: int) -> None:
        """Makes every key below `length` a valid index."""
        self.previous, self.following, self._first = (
            with_room(column, length) for column in (self.previous, self.following, self._first)
        )

    def sessions_of(self, keys: Keys) -> Keys:
        """A session is known by its first memory's key. A memory outside any is a session of its own."""
        first = self._first[keys]
        return np.where(first == NOBODY, keys, first)

    def _join(self, later: int, earlier: int) -> None:
        self.cover(max(later, earlier) + 1)
        self.previous[later], self.following[earlier] = earlier, later
        self._first[later] = self._first[earlier] or earlier

    def _part(self, later: int, earlier: int) -> None:
        self.cover(max(later, earlier) + 1)
        if self.previous[later] == earlier:
            self.previous[later] = NOBODY
        if self.following[earlier] == later:
            self.following[earlier] = NOBODY
