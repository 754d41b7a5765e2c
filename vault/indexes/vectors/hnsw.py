"""The HNSW graph over the matrix's rows. hnswlib labels each node with its row. Not thread-safe."""

import hnswlib
import numpy as np

from vault.indexes.vectors.matrix import Floats, Integers
from vault.indexes.vectors.projection import projected

LINKS_PER_NODE = 16
_CONSTRUCTION_BREADTH = 200
_GROWTH_NODES = 8192
# Copies of one vector would spend all their links on each other, and trap every search that meets them.
_MAX_COPIES = 4
_COPY_COSINE = 0.998


class HnswGraph:
    def __init__(
        self,
        dimensions: int,
        axes: Floats | None = None,
        restored: hnswlib.Index | None = None,
        removed: int = 0,
    ) -> None:
        """With `axes`, it holds each vector's projection on them."""
        self.axes = axes
        self.removed = removed
        dimensions = dimensions if axes is None else axes.shape[1]
        self._blank = np.zeros((1, dimensions), dtype=np.float32)
        self.index = hnswlib.Index("ip", dimensions) if restored is None else restored
        if restored is None:
            self.index.init_index(1, M=LINKS_PER_NODE, ef_construction=_CONSTRUCTION_BREADTH)

    @property
    def node_count(self) -> int:
        """Removed nodes count too."""
        return int(self.index.element_count)

    def link(self, row: int, vector: Floats) -> bool:
        """Adds a node, unless the graph has enough copies of that vector."""
        nearest = self.nearest(vector, _MAX_COPIES)
        if nearest and nearest[1].min() > _COPY_COSINE:
            return False
        if self.node_count == self.index.max_elements:
            self.index.resize_index(self.node_count + _GROWTH_NODES)
        self.index.add_items(projected(vector, self.axes), [row], num_threads=1)
        return True

    def erase(self, row: int) -> None:
        # Marking alone would keep the vector. Overwriting it also links its neighbours to each other.
        self.index.add_items(self._blank, [row], num_threads=1)
        self.index.mark_deleted(row)
        self.removed += 1

    def nearest(self, query: Floats, count: int) -> tuple[Integers, Floats] | None:
        """Rows and their rough cosines, or None if the graph doesn't lead to that many."""
        try:
            rows, distances = self.index.knn_query(projected(query, self.axes), k=count, num_threads=1)
        except RuntimeError:
            return None
        return rows[0].astype(np.int64), 1 - distances[0]
