"""Shortens vectors for a large HNSW graph, which holds four bytes for each number of each.

The graph only proposes candidates. Their cosines come from the matrix, at full length.
"""

import numpy as np

from vault.indexes.vectors.matrix import NO_KEY, Floats, Matrix

LARGE_GRAPH = 20_000
_DIMENSIONS = 128
_SAMPLE_ROWS = 4096


def principal_axes(matrix: Matrix) -> Floats | None:
    """As columns, the directions in which the vectors vary most. None where shortening would save little."""
    rows = np.flatnonzero(matrix.row_keys != NO_KEY)
    if len(rows) < LARGE_GRAPH or matrix.dimensions <= _DIMENSIONS:
        return None
    sample = matrix.vectors(rows[:: max(len(rows) // _SAMPLE_ROWS, 1)])
    return np.ascontiguousarray(np.linalg.eigh(sample.T @ sample)[1][:, -_DIMENSIONS:], np.float32)


def projected(vectors: Floats, axes: Floats | None) -> Floats:
    """At unit length again, so that a subject which the axes fit badly is not pushed away."""
    if axes is None:
        return vectors
    short = vectors @ axes
    short /= np.maximum(np.linalg.norm(short, axis=-1, keepdims=True), 1e-6)
    return short
