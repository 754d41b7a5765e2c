"""A few numbers about every node, in arrays indexed by its key, so that filters cost microseconds.

Read it inside a transaction. It holds no text.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vault.graph import index_rows
from vault.graph.nodes import seconds
from vault.model.graph import Node
from vault.model.label import Label
from vault.model.vocabulary import Fate, Level, NodeType, Tier
from vault.storage.database import Database, Row

Mask = NDArray[np.bool_]
Keys = NDArray[np.int64]
Scores = NDArray[np.floating[Any]]

_NO_LABEL = 0
_FATES = {fate: number for number, fate in enumerate(Fate)}


class Catalog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._labels: dict[Label, int] = {}
        self.label = np.zeros(0, np.intp)
        self.recallable = np.zeros(0, np.bool_)
        self.is_fact = np.zeros(0, np.bool_)
        self.at = np.zeros(0, np.float64)
        self.superseded_at = np.zeros(0, np.float64)
        self.expires_at = np.zeros(0, np.float64)
        self.fate = np.zeros(0, np.int8)
        self.importance = np.zeros(0, np.float32)
        self.size = np.zeros(0, np.float32)
        self.relevance = np.zeros(0, np.float32)
        self._was_archived = np.zeros(0, np.bool_)
        self._make_room(index_rows.highest_key(db))
        for row in index_rows.catalog_rows(db):
            self._put(row)

    def __len__(self) -> int:
        return len(self.label)

    def watch(self, old: Node | None, new: Node | None) -> None:
        node = new or old
        assert node is not None
        row = (
            node.key,
            *Label.of(node),
            new is None or node.hidden,
            node.recallable,
            node.type,
            seconds(node.happened_at),
            seconds(node.superseded_at),
            seconds(node.expires_at),
            node.fate,
            node.importance,
            len(node.text),
            node.relevance,
            node.archived_at is not None,
        )
        self._db.on_commit(partial(self._put, row))

    def drop_vanished(self) -> None:
        """For a repair: rows that were lost without a purge, of which no watcher heard."""
        self.label[~self.mask_of(list(index_rows.node_keys(self._db)))] = _NO_LABEL

    def where_label(self, accept: Callable[[Label], bool]) -> Mask:
        """The nodes whose label is accepted. Forgotten and purged nodes have none."""
        return np.array([False, *map(accept, self._labels)]).take(self.label)

    def by_label(self, value: Callable[[Label], float]) -> NDArray[np.float64]:
        """Infinite for a node that has no label."""
        return np.array([np.inf, *map(value, self._labels)]).take(self.label)

    def in_spaces(self, space_ids: Collection[str]) -> Mask:
        return self.where_label(lambda label: label.space in space_ids)

    def in_tier(self, tier: Tier, keys: Keys) -> Mask:
        return np.array([False, *(label.tier is tier for label in self._labels)]).take(self.label[keys])

    def due(self, now: datetime, fate: Fate) -> Mask:
        has_ended = self.expires_at <= now.timestamp()
        if fate is Fate.ARCHIVED:
            # It stays so until it is restored, even if the clock has been set back since.
            has_ended |= self._was_archived
        due: Mask = (self.fate == _FATES[fate]) & has_ended
        return due

    def mask_of(self, keys: Iterable[int]) -> Mask:
        mask = np.zeros(len(self), np.bool_)
        mask[np.fromiter(keys, np.int64)] = True
        return mask

    def count_by_space(self, now: datetime, *, only_memories: bool = False) -> Counter[str]:
        counted = ~self.due(now, Fate.DELETED)
        if only_memories:
            counted &= self.recallable & (self.superseded_at == np.inf)
        return self.count_of(counted)

    def count_of(self, nodes: Mask | Keys) -> Counter[str]:
        """How many of these are in each space."""
        per_label = np.bincount(self.label[nodes], minlength=len(self._labels) + 1)
        counts: Counter[str] = Counter()
        for label, number in self._labels.items():
            counts[label.space] += int(per_label[number])
        return counts

    def _put(self, row: Row) -> None:
        key, space, level, tier, author, hidden, recallable, node_type, at, superseded, expires, fate = row[
            :12
        ]
        self._make_room(key)
        self.label[key] = _NO_LABEL if hidden else self._number_of(space, level, tier, author)
        self.recallable[key] = recallable
        self.is_fact[key] = node_type == NodeType.FACT
        self.at[key] = at
        self.superseded_at[key] = np.inf if superseded is None else superseded
        self.expires_at[key] = np.inf if expires is None else expires
        self.fate[key] = _FATES[fate]
        self.importance[key], self.size[key], self.relevance[key], self._was_archived[key] = row[12:]

    def _number_of(self, space: str, level: str, tier: str, author: str) -> int:
        return self._labels.setdefault(Label(space, Level(level), Tier(tier), author), len(self._labels) + 1)

    def _make_room(self, key: int) -> None:
        if key >= len(self):
            extra = key + key // 8 + 256 - len(self)
            for name, column in list(vars(self).items()):
                if isinstance(column, np.ndarray):
                    setattr(self, name, np.pad(column, (0, extra)))
