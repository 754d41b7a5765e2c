import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from vault.errors import Unavailable
from vault.indexes.embedding.embedder import load_embedder
from vault.indexes.embedding.model_files import DEFAULT_MODEL, TOKENIZER, WEIGHTS, find_weights

NOTES = ["Staging listens on port 8443", "My cat sleeps all day", "Releases are cut every Friday"]


@pytest.fixture(scope="module")
def embedder(model):
    return load_embedder()


@pytest.fixture
def own_folder(model, tmp_path, monkeypatch):
    folder = shutil.copytree(model, tmp_path / "my model")
    monkeypatch.setenv("LOCKLEAF_MODEL_DIR", str(folder))
    return folder


def test_a_question_in_other_words_is_nearest_to_its_answer(embedder):
    notes = np.concatenate(embedder.embed_passages(NOTES))
    assert (embedder.name, embedder.dimensions) == (DEFAULT_MODEL, 384)
    assert np.argmax(notes @ embedder.embed_query("when do we ship new versions?")) == 2
    assert np.argmax(notes @ embedder.embed_query("a lazy pet")) == 1


@pytest.mark.parametrize(
    "text", ["", " \n", "[SEP]", "\ud800\x00", "连接池 🚀", "word " * 2000], ids=range(6)
)
def test_any_text_gives_unit_vectors(embedder, text):
    query, (chunks,) = embedder.embed_query(text), embedder.embed_passages([text])
    assert query.shape == (384,)
    assert query.dtype == chunks.dtype == np.float32
    assert np.allclose(np.linalg.norm([query, *chunks], axis=1), 1, atol=1e-5)


def test_a_vector_depends_on_neither_batch_nor_thread(embedder):
    together = embedder.embed_passages(NOTES * 8)
    with ThreadPoolExecutor(2) as pool:
        alone = list(pool.map(embedder.embed_query, NOTES * 8))
    assert np.allclose(np.concatenate(together), alone, atol=1e-6)


def test_chunks_start_past_the_window(embedder):
    chunks = embedder.embed_passages(["word " * count for count in (254, 255, 476, 477)])
    assert [len(each) for each in chunks] == [1, 2, 2, 3]


@pytest.mark.parametrize("filler_words", [200, 300, 700])
def test_the_end_of_a_long_text_counts(embedder, filler_words):
    plain, ending = embedder.embed_passages(["word " * filler_words + end for end in ("tree", "volcano")])
    query = embedder.embed_query("volcano")
    assert ending[-1] @ query > plain[-1] @ query


def test_a_folder_gives_the_same_model(embedder, own_folder):
    weights = find_weights(own_folder)
    weights.rename(own_folder / weights.name)
    loaded = load_embedder()
    assert loaded.name == embedder.name
    assert np.array_equal(loaded.embed_query("hello"), embedder.embed_query("hello"))


def test_other_weights_get_another_name(own_folder):
    with find_weights(own_folder).open("ab") as weights:
        weights.write(b"\x32\x01x")  # ONNX's doc_string field.
    assert load_embedder().name.startswith(f"{DEFAULT_MODEL}@")


@pytest.mark.parametrize("file", [TOKENIZER, WEIGHTS])
def test_a_damaged_file_in_a_folder_is_reported_quietly(own_folder, file, capfd):
    os.truncate(own_folder / file.name, 1000)
    with pytest.raises(Unavailable, match=r"damaged.*LOCKLEAF_MODEL_DIR names .*my model"):
        load_embedder()
    assert capfd.readouterr() == ("", "")


def test_a_missing_model_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.delenv("LOCKLEAF_MODEL_DIR", raising=False)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(Unavailable, match=r"missing.*lockleaf model fetch.*LOCKLEAF_MODEL_DIR"):
        load_embedder()


def test_embedding_prints_nothing_and_writes_nothing(model, tmp_path):
    script = "from vault.indexes.embedding.embedder import *; load_embedder().embed_query('hello')"
    finished = subprocess.run(
        [sys.executable, "-c", script],
        env={"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "LOCKLEAF_MODEL_DIR": str(model)},
        cwd=Path(__file__).parents[4],
        capture_output=True,
    )
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == []
