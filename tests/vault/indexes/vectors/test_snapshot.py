import numpy as np

from tests.vault.indexes.vectors.support import (
    DIMENSIONS,
    agreement,
    as_hnswlib_holds,
    held_by_hnswlib,
    index_of,
    unit_vectors,
)
from vault.indexes.vectors import VectorIndex, pack, projection

EVERY_KEY = np.ones(5000, dtype=bool)


def test_a_restored_graph_is_the_same_whatever_order_the_vectors_came_in(linked, vectors):
    restored = VectorIndex(DIMENSIONS)
    restored.add_many((key, pack(vectors[key])) for key in reversed(range(2000)))
    assert restored.restore(linked.snapshot())
    assert restored.unlinked == 0
    assert restored.snapshot() == linked.snapshot()
    assert agreement(restored, EVERY_KEY) >= 0.98


def test_a_snapshot_holds_no_vector(linked, vectors):
    saved = linked.snapshot()
    assert as_hnswlib_holds(linked, 5)[:12] not in saved
    assert pack(vectors[5])[:12] not in saved


def test_changes_since_the_snapshot_are_honoured(linked, vectors):
    removed = as_hnswlib_holds(linked, 1)
    linked.remove(0)
    fresh = unit_vectors(3, seed=5)
    restored = index_of(vectors)
    for key in range(100):
        restored.remove(key)
    restored.add_many([(100, pack(fresh[0])), (101, pack([vectors[101], fresh[1]])), (2500, pack(fresh[2]))])

    assert restored.restore(linked.snapshot())
    assert removed not in held_by_hnswlib(restored)
    assert restored.unlinked == restored.link_some(10) == 3
    assert [restored.search(vector, 1, EVERY_KEY)[0][0] for vector in fresh] == [100, 101, 2500]
    assert restored.search(vectors[100], 1, EVERY_KEY)[1][0] < 0.9
    assert agreement(restored, EVERY_KEY) >= 0.98
    assert restored.restore(restored.snapshot())


def test_a_large_graph_holds_shorter_vectors_and_still_scores_exactly(vectors, eager_graph, monkeypatch):
    fading = vectors * 0.9 ** np.arange(DIMENSIONS, dtype=np.float32)
    whole = index_of(fading)
    whole.link_some(2000)
    monkeypatch.setattr(projection, "LARGE_GRAPH", 1000)
    monkeypatch.setattr(projection, "_DIMENSIONS", 16)
    restored, grown = index_of(fading), VectorIndex(DIMENSIONS)
    assert restored.restore(whole.snapshot())
    grown.add_many((key, pack(vector)) for key, vector in enumerate(fading))
    grown.link_some(2000)
    for index in (restored, grown):
        assert (index._graph.index.dim, index.unlinked) == (16, 0)
        assert agreement(index, EVERY_KEY, fading[:20] + fading[20:40]) >= 0.98
        keys, cosines = index.search(fading[7], 10, EVERY_KEY)
        assert np.allclose(cosines, whole.similarities(fading[7], keys), atol=1e-6)


def test_a_damaged_snapshot_is_refused(linked, vectors):
    saved = linked.snapshot()
    index = index_of(vectors)
    for damaged in (b"", saved[:20], saved[:-1], saved + b"x", saved[:999] + b"\xff\xfe" + saved[1001:]):
        assert not index.restore(damaged)
    assert index.unlinked == 2000


def test_a_snapshot_of_other_vectors_is_refused(linked):
    assert not index_of(unit_vectors(2000, seed=8)).restore(linked.snapshot())
    assert not VectorIndex(DIMENSIONS).restore(linked.snapshot())
    assert not VectorIndex(384).restore(linked.snapshot())
