"""Finds the keys whose vectors are nearest to a query. Thread-safe.

The matrix holds every vector, so a key is found as soon as it is added. The graph only makes large
searches quick: it may lag behind, and whenever it can't answer, the exact scan does. A key scores as its
best chunk. Long jobs take the lock for one vector at a time, except `snapshot` and `restore`.
"""

from collections.abc import Iterable
from itertools import accumulate, islice, product

import numpy as np
from numpy.typing import NDArray

from vault.indexes.vectors import projection, snapshot
from vault.indexes.vectors.hnsw import HnswGraph
from vault.indexes.vectors.matrix import (
    NO_KEY,
    Floats,
    Integers,
    Matrix,
    unit,
    with_room,
)
from vault.storage.turns import FairLock

# One more candidate from the graph costs about as much as scanning this many rows.
_ROWS_PER_CANDIDATE = 15
_MIN_CANDIDATES = 256
# Candidates are filtered afterwards, and chance decides how many pass.
_CANDIDATE_MARGIN = 1.3
_ADD_BATCH = 2048


class VectorIndex:
    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._lock = FairLock()
        self._matrix = Matrix(dimensions)
        self._drop_graph()

    def __len__(self) -> int:
        return self._matrix.key_count

    def __contains__(self, key: int) -> bool:
        with self._lock:
            return bool(self._matrix.rows_of(key))

    @property
    def unlinked(self) -> int:
        """How many vectors `link_some` has yet to deal with."""
        with self._lock:
            ahead = slice(self._link_cursor, self._matrix.row_count)
            return int(np.count_nonzero((self._matrix.row_keys[ahead] != NO_KEY) & ~self._linked[ahead]))

    @property
    def removed_share(self) -> float:
        """The share of places that removed vectors still take up, which `rebuild` frees."""
        with self._lock:
            return max(
                self._matrix.removed_rows / max(self._matrix.row_count, 1),
                self._graph.removed / max(self._graph.node_count, 1),
            )

    def add(self, key: int, packed: bytes) -> None:
        """Sets a key's vectors to what `pack` gave, and erases any that it had."""
        self.add_many([(key, packed)])

    def add_many(self, items: Iterable[tuple[int, bytes]]) -> None:
        remaining = iter(items)
        while batch := dict(islice(remaining, _ADD_BATCH)):
            if any(key < 0 or not packed or len(packed) % self.dimensions for key, packed in batch.items()):
                raise ValueError(f"Expected keys from 0 up, and vectors of {self.dimensions} dimensions.")
            with self._lock:
                self._add_batch(batch)

    def remove(self, key: int) -> None:
        """Overwrites the key's vectors, if it has any."""
        with self._lock:
            self._erase(key)

    def vector(self, key: int) -> Floats | None:
        """The mean of the key's chunks, at unit length."""
        with self._lock:
            rows = self._matrix.rows_of(key)
            return unit(self._matrix.vectors(np.array(rows)).sum(axis=0)) if rows else None

    def cosines_among(self, keys: Iterable[int]) -> dict[tuple[int, int], float]:
        """Of the `vector` of each two keys that have one."""
        with self._lock:
            rows = {key: found for key in keys if (found := self._matrix.rows_of(key))}
            chunks = self._matrix.vectors(np.array([row for own in rows.values() for row in own], np.int64))
        if not rows:
            return {}
        sums = np.add.reduceat(chunks, [0, *accumulate(map(len, rows.values()))][:-1])
        sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), np.finfo(np.float32).tiny)
        return dict(zip(product(rows, rows), (sums @ sums.T).ravel().tolist(), strict=True))

    def similarities(self, query: Floats, keys: NDArray[np.integer]) -> Floats:
        """The exact cosine for each key; 0 for one that has no vector."""
        with self._lock:
            return self._matrix.best_cosines(unit(query), np.asarray(keys, dtype=np.int64))

    def first_chunks(self, keys: Integers) -> Floats:
        """A row for each key: its first chunk's vector, or zeros if it has none."""
        with self._lock:
            rows, counts = self._matrix.spans(keys)
            found = np.zeros((len(keys), self._matrix.dimensions), np.float32)
            found[counts > 0] = self._matrix.vectors(rows[counts > 0])
            return found

    def chunk_cosines(self, query: Floats, key: int) -> list[float]:
        """The cosine of each of the key's chunks, in the order of its text."""
        with self._lock:
            rows = np.array(self._matrix.rows_of(key), np.int64)
            return list(self._matrix.cosines(unit(query), rows).tolist())

    def pair_similarities(self, keys: Integers, others: Integers) -> Floats:
        """The cosine of the first chunks, for each pair in which both have a vector."""
        with self._lock:
            (rows, counts), (other_rows, other_counts) = self._matrix.spans(keys), self._matrix.spans(others)
            both = (counts > 0) & (other_counts > 0)
            products: Floats = self._matrix.vectors(rows[both]) * self._matrix.vectors(other_rows[both])
            return np.asarray(products.sum(axis=1), np.float32)

    def search(self, query: Floats, k: int, allowed: NDArray[np.bool_]) -> tuple[Integers, Floats]:
        """The `k` nearest allowed keys, or as many as there are, and their cosines, best first.

        `allowed` is indexed by key; keys beyond its end are not allowed.
        """
        query = unit(query)
        with self._lock:
            to_scan = self._matrix.allowed_rows(allowed)
            linked = self._linked[: len(to_scan)]
            found = self._search_graph(query, k, to_scan & linked)
            rows = (
                np.flatnonzero(to_scan)
                if found is None
                else np.append(np.flatnonzero(to_scan & ~linked), found)
            )
            cosines = self._matrix.cosines(query, rows)
            keys = self._matrix.row_keys.take(rows)
        return _best_keys(keys, cosines, k)

    def roughly_nearest(self, query: Floats, count: int) -> tuple[Integers, Floats]:
        """A quick look in the graph alone, with no filter. A key comes once for each of its near chunks."""
        with self._lock:
            nearest = self._graph.nearest(query, count)
            rows = nearest[0] if nearest else np.zeros(0, np.int64)
            return self._matrix.row_keys.take(rows), self._matrix.cosines(query, rows)

    def link_some(self, limit: int) -> int:
        """Puts up to `limit` vectors in the graph, and returns how many.

        Surplus copies of one vector count, though they are left to the scan.
        """
        for done in range(limit):
            with self._lock:
                if not self._link_next():
                    return done
        return max(limit, 0)

    def rebuild(self) -> None:
        """Drops the graph, for `link_some` to build afresh. Until then, searches scan."""
        with self._lock:
            self._matrix.compact()
            self._drop_graph()

    def snapshot(self) -> bytes:
        """The graph's links, without vectors. It still tells which keys are alike, so encrypt it."""
        with self._lock:
            return snapshot.save(self._graph, self._matrix)

    def restore(self, data: bytes) -> bool:
        """Takes the links from a snapshot, once the vectors are added. On False, nothing has changed."""
        with self._lock:
            return self._restore(data)

    def _restore(self, data: bytes) -> bool:
        loaded = snapshot.load(data, self._matrix)
        if loaded is None:
            return False
        self._graph, rows = loaded
        self._linked = np.zeros(self._matrix.row_count, dtype=np.bool_)
        self._linked[rows] = True
        self._link_cursor = int(np.argmin(np.append(self._linked, False)))
        return True

    @property
    def _linked_count(self) -> int:
        return self._graph.node_count - self._graph.removed

    def _drop_graph(self) -> None:
        self._graph = HnswGraph(self.dimensions, projection.principal_axes(self._matrix))
        self._linked = np.zeros(self._matrix.row_count, dtype=np.bool_)
        self._link_cursor = 0  # Every row before it is linked, removed or a surplus copy.

    def _add_batch(self, batch: dict[int, bytes]) -> None:
        keys = np.fromiter(batch, dtype=np.int64)
        for key in keys[self._matrix.spans(keys)[1] > 0].tolist():
            if self._matrix.packed(self._matrix.rows_of(key)) == batch[key]:
                del batch[key]
            else:
                self._erase(key)
        if batch:
            self._matrix.append(batch)
            self._linked = with_room(self._linked, self._matrix.row_count)

    def _erase(self, key: int) -> None:
        for row in self._matrix.rows_of(key):
            if self._linked[row]:
                self._graph.erase(row)
                self._linked[row] = False
        self._matrix.erase(key)

    def _link_next(self) -> bool:
        row_keys = self._matrix.row_keys
        while (row := self._link_cursor) < len(row_keys):
            if row_keys[row] != NO_KEY and not self._linked[row]:
                self._linked[row] = self._graph.link(row, self._matrix.vectors(np.array([row])))
                self._link_cursor += 1
                if (
                    self._linked[row]
                    and self._graph.axes is None
                    and self._linked_count == projection.LARGE_GRAPH
                ):
                    # It has grown large. The links stay, and the vectors come back shorter.
                    self._restore(snapshot.save(self._graph, self._matrix))
                return True
            self._link_cursor += 1
        return False

    def _search_graph(self, query: Floats, k: int, wanted: NDArray[np.bool_]) -> Integers | None:
        """Wanted rows that cover the `k` nearest keys, or None where a scan is the better way.

        hnswlib's own filter calls back into Python for each node, so this asks for more and filters after.
        """
        wanted_count = int(np.count_nonzero(wanted))
        if not wanted_count:
            return None
        # Under a filter the nearest lie further out, where a search of the same breadth misses more.
        scarcity = self._linked_count / wanted_count
        count = int(max(_MIN_CANDIDATES * scarcity**0.5, k * _CANDIDATE_MARGIN * scarcity))
        while count * _ROWS_PER_CANDIDATE < wanted_count and (nearest := self._graph.nearest(query, count)):
            rows = nearest[0][wanted[nearest[0]]]
            key_count = len(set(self._matrix.row_keys[rows].tolist()))
            if key_count >= k:
                return rows
            count = int(count * max(2, k * _CANDIDATE_MARGIN / max(key_count, 1)))
        return None


def _best_keys(keys: Integers, cosines: Floats, k: int) -> tuple[Integers, Floats]:
    """The `k` best distinct keys, each with its best cosine; the lower key wins a tie."""
    if k <= 0:
        return keys[:0], cosines[:0]
    count = 2 * k
    while True:
        if count < len(keys):
            top = np.flatnonzero(cosines >= np.partition(cosines, -count)[-count])
        else:
            top = np.arange(len(keys))
        top = top[np.lexsort((keys[top], -cosines[top]))]
        firsts = np.sort(np.unique(keys[top], return_index=True)[1])
        if len(firsts) >= k or len(top) == len(keys):
            best = top[firsts[:k]]
            return keys[best], cosines[best]
        count *= 4
