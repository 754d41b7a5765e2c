import numpy as np

from vault.indexes.vectors import VectorIndex, pack
from vault.indexes.vectors.snapshot import state_of

DIMENSIONS = 32


def unit_vectors(count, seed=0):
    vectors = np.random.default_rng(seed).standard_normal((count, DIMENSIONS), dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def index_of(vectors):
    index = VectorIndex(DIMENSIONS)
    index.add_many((key, pack(vector)) for key, vector in enumerate(vectors))
    return index


def agreement(index, allowed, queries=None):
    """The share of the exact top ten that a search finds."""
    keys = np.array([key for key in np.flatnonzero(allowed) if key in index])
    shares = []
    for query in unit_vectors(20, seed=99) if queries is None else queries:
        exact = keys[np.argsort(-index.similarities(query, keys))[:10]]
        found, _ = index.search(query, 10, allowed)
        assert len(found) == 10
        assert np.isin(found, keys).all()
        shares.append(np.isin(exact, found).mean())
    return np.mean(shares)


def held_by_hnswlib(index):
    return state_of(index._graph)["data_level0"].tobytes()


def as_hnswlib_holds(index, key):
    return index._matrix.vectors(np.array(index._matrix.rows_of(key)))[0].tobytes()
