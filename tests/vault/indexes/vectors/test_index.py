from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.vault.indexes.vectors.support import (
    DIMENSIONS,
    agreement,
    as_hnswlib_holds,
    held_by_hnswlib,
    index_of,
    unit_vectors,
)
from vault.indexes.vectors import VectorIndex, pack

EVERY_KEY = np.ones(5000, dtype=bool)


def test_packing_keeps_cosines(vectors):
    assert len(pack(vectors[:3])) == 3 * DIMENSIONS
    cosines = index_of(vectors).similarities(vectors[0], np.arange(2000))
    assert np.allclose(cosines, vectors @ vectors[0], atol=0.01)


def test_an_empty_index_finds_nothing(vectors):
    index = VectorIndex(DIMENSIONS)
    index.remove(3)
    assert [len(part) for part in index.search(vectors[0], 10, EVERY_KEY)] == [0, 0]
    assert index.similarities(vectors[0], np.array([-1, 7])).tolist() == [0, 0]
    assert (len(index), index.vector(0), index.removed_share, index.link_some(5)) == (0, None, 0, 0)


@pytest.mark.parametrize(("key", "packed"), [(1, b""), (1, bytes(33)), (-1, bytes(32))])
def test_a_bad_vector_changes_nothing(vectors, key, packed):
    index = index_of(vectors[:2])
    with pytest.raises(ValueError, match="32 dimensions"):
        index.add(key, packed)
    assert index.vector(1) @ vectors[1] > 0.999


def test_a_key_is_listed_once_and_scores_as_its_best_chunk(linked):
    query = unit_vectors(1, seed=1)[0]
    chunks = np.vstack([unit_vectors(400, seed=2) * 0.1 + query, query, -query])
    linked.add(3000, pack(chunks))
    for _ in ("scanned", "linked"):
        keys, cosines = linked.search(query, 20, EVERY_KEY)
        assert (keys[0], len(set(keys))) == (3000, 20)
        assert cosines[0] == pytest.approx(1, abs=1e-3)
        assert np.allclose(cosines, linked.similarities(query, keys), atol=1e-5)
        linked.link_some(500)


def test_the_vector_of_a_key_is_the_mean_of_its_chunks():
    index = index_of([np.eye(DIMENSIONS)[:2]])
    assert np.allclose(index.vector(0)[:3], [0.5**0.5, 0.5**0.5, 0])


@pytest.mark.parametrize("share", [1, 0.5, 0.1, 0.01])
def test_search_agrees_with_an_exact_scan(linked, share):
    assert agreement(linked, np.random.default_rng(1).random(2000) < share) >= 0.98


def test_a_filter_that_excludes_everything_near_still_fills_the_answer(linked, vectors):
    assert agreement(linked, vectors @ vectors[0] < 0, queries=vectors[:1]) == 1


def test_keys_beyond_the_filter_are_not_allowed(linked, vectors):
    assert sorted(linked.search(vectors[9], 100, EVERY_KEY[:3])[0]) == [0, 1, 2]
    assert len(linked.search(vectors[9], 100, EVERY_KEY[:0])[0]) == 0
    assert len(linked.search(vectors[9], 0, EVERY_KEY)[0]) == 0


def test_adding_the_same_vector_again_keeps_its_links(linked, vectors):
    linked.add(5, pack(vectors[5]))
    assert (linked.unlinked, linked.removed_share) == (0, 0)


@pytest.mark.parametrize(
    "get_rid",
    [
        lambda index: index.remove(5),
        lambda index: index.add(5, pack(unit_vectors(1, seed=4))),
    ],
)
def test_a_removed_or_replaced_vector_is_overwritten_everywhere(linked, vectors, get_rid):
    floats = as_hnswlib_holds(linked, 5)
    assert floats in held_by_hnswlib(linked)
    get_rid(linked)
    assert floats not in held_by_hnswlib(linked)
    assert pack(vectors[5]) not in linked._matrix._codes.tobytes()
    assert linked.search(vectors[5], 1, EVERY_KEY)[1][0] < 0.9


def test_search_survives_removals_and_a_rebuild(linked):
    for key in range(0, 2000, 4):
        linked.remove(key)
    assert (len(linked), linked.removed_share) == (1500, 0.25)
    assert agreement(linked, EVERY_KEY) >= 0.98
    linked.rebuild()
    assert (linked.unlinked, linked.removed_share) == (1500, 0)
    assert linked.link_some(1000) == 1000
    assert agreement(linked, EVERY_KEY) >= 0.98


def test_many_equal_vectors_hide_no_other(vectors, eager_graph):
    index = index_of(np.vstack([np.tile(vectors[0], (1000, 1)), vectors[1:1000]]))
    index.link_some(2000)
    assert [index.search(vectors[n], 1, EVERY_KEY)[0][0] for n in range(1, 200)] == list(range(1000, 1199))


def test_threads_link_write_and_search_at_once(vectors, eager_graph):
    index = index_of(vectors[:1500])

    def write():
        for key in range(1500, 2000):
            index.add(key, pack(vectors[key]))
            index.remove(key - 500)

    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(index.link_some, 2000), pool.submit(write)]
        assert [index.search(vectors[key], 5, EVERY_KEY)[0][0] for key in range(300)] == list(range(300))
        for job in jobs:
            job.result()
    assert len(index) == 1500


ACTIONS = st.sampled_from(["add", "add", "remove", "link", "rebuild", "snapshot", "restore"])


@given(st.lists(st.tuples(ACTIONS, st.integers(0, 7)), min_size=10, max_size=50))
def test_any_history_leaves_what_a_dictionary_would(steps):
    index, expected = VectorIndex(DIMENSIONS), {}
    saved = index.snapshot()
    for seed, (action, key) in enumerate(steps):
        if action == "add":
            expected[key] = unit_vectors(1 + seed % 3, seed)
            index.add(key, pack(expected[key]))
        elif action == "remove":
            expected.pop(key, None)
            index.remove(key)
        elif action == "link":
            index.link_some(key)
        elif action == "rebuild":
            index.rebuild()
        elif action == "snapshot":
            saved = index.snapshot()
        else:
            index.restore(saved)
    query = unit_vectors(1, seed=99)[0]
    keys, cosines = index.search(query, 20, EVERY_KEY)
    best = {key: (chunks @ query).max() for key, chunks in expected.items()}
    assert dict(zip(keys.tolist(), cosines, strict=True)) == pytest.approx(best, abs=0.01)
    assert list(cosines) == sorted(cosines, reverse=True)
    assert len(index) == len(expected)
    assert index.unlinked == index.link_some(99)
    assert index.unlinked == 0
