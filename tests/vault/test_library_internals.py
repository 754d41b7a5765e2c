"""What `vectors/snapshot.py` assumes of hnswlib, and `storage/term_traces.py` of FTS5."""

from contextlib import closing

import numpy as np
from sqlcipher3 import dbapi2

from tests.vault.indexes.vectors.support import DIMENSIONS, unit_vectors
from vault.indexes.vectors.hnsw import HnswGraph
from vault.indexes.vectors.snapshot import _REMOVED_FLAG_BYTE, state_of


def test_an_hnswlib_record_is_links_with_a_removal_flag_then_the_vector_then_the_label():
    graph, vectors = HnswGraph(DIMENSIONS), unit_vectors(200)
    for number, vector in enumerate(vectors):
        graph.link(1000 + number, vector)
    graph.index.mark_deleted(1007)

    state = state_of(graph)
    records = state["data_level0"].reshape(200, state["size_data_per_element"])
    held = records[:, state["offset_data"] : state["label_offset"]].copy().view(np.float32)
    labels = records[:, state["label_offset"] :].copy().view(np.int64).ravel()
    upper_layers = state["element_levels"][:200].sum()
    assert state["ser_version"] == 1
    assert np.flatnonzero(records[:, _REMOVED_FLAG_BYTE]).tolist() == [7]
    assert np.array_equal(held, vectors)
    assert labels.tolist() == list(range(1000, 1200))
    assert len(state["link_lists"]) == upper_layers * state["size_links_per_element"] > 0


def test_fts5_keys_its_pages_by_prefixes_of_terms_that_outlive_a_secure_deletion():
    words = [f"word{number:04}x" for number in range(3000)]
    with closing(dbapi2.connect(":memory:", isolation_level=None)) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5 (terms, tokenize = 'ascii', columnsize = 0)")
        db.execute("INSERT INTO t (t, rank) VALUES ('secure-delete', 1)")
        db.execute("BEGIN")
        db.executemany("INSERT INTO t (rowid, terms) VALUES (?, ?)", enumerate(words))
        db.execute("COMMIT")
        assert [row[1] for row in db.execute("PRAGMA table_info(t_idx)")] == ["segid", "term", "pgno"]
        keys = [key for (key,) in db.execute("SELECT term FROM t_idx WHERE length(term)")]
        firsts = [next(word for word in words if f"0{word}".encode().startswith(key)) for key in keys]
        assert len(firsts) > 1

        db.execute("DELETE FROM t WHERE rowid = ?", (words.index(firsts[0]),))
        assert (keys[0],) in db.execute("SELECT term FROM t_idx").fetchall()
