"""The sentence-transformers extra, with real models."""

import shutil
import socket

import numpy as np
import pytest

from tests.support import wait_for
from tests.vault.indexes.test_models import LONG_TEXT, NOTES, by_meaning
from vault.errors import Unavailable
from vault.indexes.embedding import other_models
from vault.indexes.embedding.embedder import load_embedder

pytestmark = pytest.mark.skipif(
    not other_models.has_extra(), reason="the sentence-transformers extra is not installed; .ci/run tests it"
)

FULL_PRECISION = "sentence-transformers/all-MiniLM-L6-v2"
SECOND = "all-MiniLM-L12-v2"


@pytest.fixture(scope="module")
def folder(model):
    return other_models.fetch(FULL_PRECISION)


def test_it_gives_the_vectors_of_the_default_and_of_the_library(folder, monkeypatch, capfd):
    connections = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))
    extra = load_embedder(FULL_PRECISION)
    texts = [*NOTES, LONG_TEXT]
    ours, defaults = (np.concatenate(each.embed_passages(texts)) for each in (extra, load_embedder()))
    assert (connections, capfd.readouterr()) == ([], ("", ""))
    assert len(ours) > len(texts)
    cosines = (ours * defaults).sum(axis=1)
    print(f"cosine: least {cosines.min():.4f}, mean {cosines.mean():.4f}")
    assert cosines.min() > 0.98

    from sentence_transformers import SentenceTransformer

    assert np.allclose(SentenceTransformer(str(folder)).encode(NOTES), ours[: len(NOTES)], atol=1e-4)


def test_a_second_model_takes_over_and_finds_the_end_of_a_long_text(vault):
    other_models.fetch(SECOND)
    agent = vault.agent()
    for text in (*NOTES, LONG_TEXT):
        agent.remember(text)
    vault.reviewer().do("policy.set", text=f"retrieval: {{model: {SECOND}}}")
    assert by_meaning(agent, "nightly copies of client records") == NOTES[1]
    wait_for(lambda: agent.do("status")["model"] == SECOND, 120)
    assert by_meaning(agent, "nightly copies of client records") == NOTES[1]
    assert by_meaning(agent, "which mountain spewed magma?")[:40] == LONG_TEXT[:40]


def test_a_models_own_code_is_never_run(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    (copy / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (copy / "modules.json").write_text('[{"idx": 0, "name": "0", "path": "", "type": "custom.Module"}]')
    with pytest.raises(Unavailable, match="code of its own"):
        load_embedder(str(copy))
    assert not (tmp_path / "ran").exists()
