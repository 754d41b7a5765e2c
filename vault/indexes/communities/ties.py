"""What ties a store's nodes together: edges and nearest neighbours. Generators yield between short steps."""

from collections.abc import Generator
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from vault.graph import index_rows
from vault.indexes.catalog import Keys, Mask
from vault.indexes.links import NOBODY
from vault.indexes.vectors import VectorIndex
from vault.indexes.vectors.matrix import with_room
from vault.model.graph import FOLLOWS
from vault.model.times import parse_time
from vault.storage.database import Database

Ties = NDArray[np.int32]
"""Rows of two keys and a weight."""

FULL_WEIGHT = 1000
LARGEST_SCANNED = 2000
"""A larger store's neighbours come from the HNSW graph."""

_NEIGHBOURS = 6
_LEAST_COSINE = 0.25
_CANDIDATES = 16
_MOST_CANDIDATES = 512
_ALWAYS_AFRESH = 500
_SOURCES_PER_STEP = 48
_EDGE = 0.6
_IN_SESSION = 0.1
_UNDAMPED_DEGREE = 4


def edge_ties(db: Database, now: datetime, inside: Mask) -> Generator[None, None, Ties]:
    """The edges that hold now. Those of a hub count for less, the more it has."""
    keys, batches = np.flatnonzero(inside), [np.zeros((0, 3), np.int32)]
    for start in range(0, len(keys), _SOURCES_PER_STEP):
        with db.transaction(durable=False):
            rows = index_rows.edges_from(db, keys[start : start + _SOURCES_PER_STEP].tolist())
        held = [
            (source, target, FULL_WEIGHT * (_IN_SESSION if kind == FOLLOWS else _EDGE) * (0.5 + strength))
            for source, target, kind, strength, since, until in rows
            if source != target
            and target < len(inside)
            and inside[target]
            and (not since or parse_time(since) <= now)
            and (not until or now < parse_time(until))
        ]
        batches.append(np.array(held, np.int32).reshape(-1, 3))
        yield
    ties = np.concatenate(batches)
    degrees = np.bincount(ties[:, :2].ravel())[ties[:, :2]].max(axis=1)
    ties[:, 2] = np.ceil(ties[:, 2] / np.sqrt(np.maximum(degrees / _UNDAMPED_DEGREE, 1)))
    return ties


class Neighbours:
    """Each memory's nearest in its store. In a large store, only new and changed memories are looked up."""

    def __init__(self, vectors: VectorIndex | None) -> None:
        self.vectors = vectors
        self._known: Mask = np.zeros(0, np.bool_)
        self._keys: NDArray[np.int32] = np.zeros((0, _NEIGHBOURS), np.int32)
        self._weights: NDArray[np.int16] = np.zeros((0, _NEIGHBOURS), np.int16)

    def forget(self, keys: Keys) -> None:
        keys = keys[keys < len(self._known)]
        self._known[keys] = False
        self._keys[keys] = NOBODY
        self._keys[np.isin(self._keys, keys)] = NOBODY

    def ties(self, inside: Mask) -> Generator[None, None, Ties]:
        self._known = with_room(self._known, len(inside))
        self._keys = with_room(self._keys, len(inside))
        self._weights = with_room(self._weights, len(inside))
        members = np.flatnonzero(inside)
        for key in members if len(members) <= _ALWAYS_AFRESH else members[~self._known[members]]:
            self._look_up(int(key), members, inside)
            yield
        near = self._keys[members]
        rows, places = np.nonzero(inside.take(near, mode="clip"))
        columns = members[rows], near[rows, places], self._weights[members][rows, places]
        return np.stack(columns, axis=1, dtype=np.int32)

    def _look_up(self, key: int, members: Keys, inside: Mask) -> None:
        if self.vectors is None or (vector := self.vectors.vector(key)) is None:
            return
        if len(members) <= LARGEST_SCANNED:
            keys, cosines = members, self.vectors.similarities(vector, members)
        else:
            count = min(_CANDIDATES * max(len(self.vectors) // len(members), 1), _MOST_CANDIDATES)
            keys, cosines = self.vectors.roughly_nearest(vector, count)
        places = np.flatnonzero((cosines >= _LEAST_COSINE) & (keys != key) & inside.take(keys, mode="clip"))
        places = places[np.argsort(-cosines[places], kind="stable")[:_NEIGHBOURS]]
        self._keys[key] = NOBODY
        self._keys[key, : len(places)] = keys[places]
        self._weights[key, : len(places)] = FULL_WEIGHT * cosines[places] ** 2
        self._known[key] = True
