"""Every vector as a row of int8, and the exact scan over them.

A row keeps only a direction: its length is divided out when it is read. A key's chunks are adjacent rows.
A removed row is zeroed, and rows keep their numbers until `compact`. Not thread-safe.
"""

import zlib
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]
_Scalar = TypeVar("_Scalar", bound=np.generic)

NO_KEY = -1
# As floats, this many rows stay in the processor's cache, and BLAS starts no threads for them.
_BLOCK_ROWS = 512


def pack(chunks: NDArray[np.floating]) -> bytes:
    """A vector, or a (chunks, dimensions) array, as one signed byte for each number."""
    vectors = np.atleast_2d(np.asarray(chunks, dtype=np.float32))
    if not vectors.size or not np.isfinite(vectors).all():
        raise ValueError("Only a vector of finite numbers can be packed.")
    peaks = np.abs(vectors).max(axis=1, keepdims=True)
    return bytes(np.rint(vectors / np.where(peaks > 0, peaks, 1) * 127).astype(np.int8).tobytes())


def unit(vector: NDArray[np.floating]) -> Floats:
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


def with_room(array: NDArray[_Scalar], length: int) -> NDArray[_Scalar]:
    """The array, or a longer copy that ends in zeros."""
    if length <= len(array):
        return array
    longer = np.zeros((max(length, len(array) * 3 // 2), *array.shape[1:]), dtype=array.dtype)
    longer[: len(array)] = array
    return longer


class Matrix:
    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self.key_count = 0
        self.row_count = 0
        self.removed_rows = 0
        self._codes = np.zeros((0, dimensions), dtype=np.int8)
        self._inverse_lengths = np.zeros(0, dtype=np.float32)
        self._row_keys = np.zeros(0, dtype=np.int64)
        self._first_rows = np.zeros(0, dtype=np.int64)
        self._chunk_counts = np.zeros(0, dtype=np.int64)

    @property
    def row_keys(self) -> Integers:
        """Each row's key; NO_KEY for a removed row."""
        return self._row_keys[: self.row_count]

    def rows_of(self, key: int) -> range:
        if not 0 <= key < len(self._chunk_counts):
            return range(0)
        first = int(self._first_rows[key])
        return range(first, first + int(self._chunk_counts[key]))

    def spans(self, keys: Integers) -> tuple[Integers, Integers]:
        """Each key's first row and number of rows, which is 0 for an unknown key."""
        known = (keys >= 0) & (keys < len(self._chunk_counts))
        first, counts = np.zeros((2, len(keys)), dtype=np.int64)
        first[known] = self._first_rows[keys[known]]
        counts[known] = self._chunk_counts[keys[known]]
        return first, counts

    def packed(self, rows: range) -> bytes:
        return self._codes[rows.start : rows.stop].tobytes()

    def checksums(self, rows: Integers) -> NDArray[np.uint32]:
        return np.fromiter(map(zlib.crc32, self._codes[: self.row_count]), np.uint32, self.row_count)[rows]

    def vectors(self, rows: Integers) -> Floats:
        vectors: Floats = self._codes[rows] * self._inverse_lengths[rows, None]
        return vectors

    def append(self, packed_by_key: Mapping[int, bytes]) -> None:
        """Adds keys that have no rows."""
        keys = np.fromiter(packed_by_key, dtype=np.int64)
        counts = np.fromiter(map(len, packed_by_key.values()), dtype=np.int64) // self.dimensions
        codes = np.frombuffer(b"".join(packed_by_key.values()), dtype=np.int8).reshape(-1, self.dimensions)
        start, stop = self.row_count, self.row_count + len(codes)
        self._codes = with_room(self._codes, stop)
        self._inverse_lengths = with_room(self._inverse_lengths, stop)
        self._row_keys = with_room(self._row_keys, stop)
        self._first_rows = with_room(self._first_rows, int(keys.max()) + 1)
        self._chunk_counts = with_room(self._chunk_counts, int(keys.max()) + 1)

        squares = np.einsum("ij,ij->i", codes, codes, dtype=np.float32, casting="safe")
        self._codes[start:stop] = codes
        self._inverse_lengths[start:stop] = 1 / np.sqrt(np.maximum(squares, 1))
        self._row_keys[start:stop] = np.repeat(keys, counts)
        self._first_rows[keys] = start + np.cumsum(counts) - counts
        self._chunk_counts[keys] = counts
        self.row_count = stop
        self.key_count += len(keys)

    def erase(self, key: int) -> None:
        if rows := self.rows_of(key):
            self._codes[rows.start : rows.stop] = 0
            self._inverse_lengths[rows.start : rows.stop] = 0
            self._row_keys[rows.start : rows.stop] = NO_KEY
            self._chunk_counts[key] = 0
            self.removed_rows += len(rows)
            self.key_count -= 1

    def compact(self) -> None:
        """Closes the gaps that removed rows left, which renumbers the others."""
        if not self.removed_rows:
            return
        kept = self.row_keys != NO_KEY
        present = self._chunk_counts > 0
        self._first_rows[present] = (np.cumsum(kept) - 1)[self._first_rows[present]]
        self._codes = self._codes[: self.row_count][kept]
        self._inverse_lengths = self._inverse_lengths[: self.row_count][kept]
        self._row_keys = self.row_keys[kept]
        self.row_count = len(self._row_keys)
        self.removed_rows = 0

    def allowed_rows(self, allowed_keys: NDArray[np.bool_]) -> NDArray[np.bool_]:
        # The spare last place is where NO_KEY points.
        by_key = np.zeros(len(self._chunk_counts) + 1, dtype=np.bool_)
        shared = min(len(allowed_keys), len(self._chunk_counts))
        by_key[:shared] = allowed_keys[:shared]
        return by_key.take(self.row_keys)

    def cosines(self, query: Floats, rows: Integers) -> Floats:
        products = np.empty(len(rows), dtype=np.float32)
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            np.dot(
                self._codes.take(rows[block], axis=0).astype(np.float32),
                query,
                out=products[block],
            )
        products *= self._inverse_lengths.take(rows)
        return products

    def best_cosines(self, query: Floats, keys: Integers) -> Floats:
        """The cosine of each key's best chunk; 0 for an unknown key."""
        first, counts = self.spans(keys)
        best = np.zeros(len(keys), dtype=np.float32)
        if counts.any():
            starts = np.cumsum(counts) - counts
            rows = np.repeat(first - starts, counts) + np.arange(counts.sum())
            best[counts > 0] = np.maximum.reduceat(self.cosines(query, rows), starts[counts > 0])
        return best
