"""Changing the embedding model, and embeddings that fail."""

import os
import shutil
import signal
import threading

import pytest

from tests.support import covers, wait_for
from vault.errors import Invalid, Unavailable
from vault.indexes.embedding import other_models
from vault.indexes.embedding.embedder import load_embedder
from vault.indexes.embedding.model_files import DEFAULT_MODEL, find_weights

NOTES = [
    "The staging server listens on port 8443",
    "The customer database is backed up every night at two",
    "Releases go out on Tuesdays, after the smoke tests pass",
]
LONG_TEXT = (
    "The linter checks the order of imports in each module. " * 50
    + "The volcano erupted, and lava and ash poured from its crater down the slopes. " * 6
)


def by_meaning(agent, query):
    return agent.texts(query, modes=["semantic"])[0]


def stored_models(vault):
    return dict(vault.sql("SELECT model, count(*) FROM vectors GROUP BY model"))


@pytest.fixture
def other(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "other model")
    with find_weights(folder).open("ab") as weights:
        weights.write(b"\x32\x01x")  # ONNX's doc_string field.
    return str(folder)


def watch_passages(vault, source, before):
    """Calls `before` with each text that the model is about to embed."""
    embedder, load = load_embedder(source), vault.load_embedder
    embed = embedder.embed_passages
    embedder.embed_passages = lambda texts: ([before(text) for text in texts], embed(texts))[1]
    vault.load_embedder = lambda model: embedder if model == source else load(model)
    vault.restart()
    return embedder


@covers("retrieval.model")
def test_a_second_model_embeds_behind_recall_and_goes_on_after_a_lock(vault, other):
    seen, held, go_on = [], threading.Event(), threading.Event()

    def hold_midway(text):
        seen.append(text)
        if len(seen) == 9:
            held.set()
            go_on.wait(30)

    name = watch_passages(vault, other, hold_midway).name
    agent = vault.agent()
    for text in (*NOTES, *(f"Ticket {n} is closed" for n in range(17))):
        agent.remember(text)
    vault.reviewer().do("policy.set", text=f"retrieval: {{model: {other}}}")
    assert held.wait(30)
    status = agent.do("status")
    assert (status["model"], status["next_model"], status["to_reembed"]) == (DEFAULT_MODEL, other, 12)
    agent.remember("The cat sleeps on the sofa")
    assert by_meaning(agent, "a kitten napping on a couch") == "The cat sleeps on the sofa"

    vault.services.background.stopping.set()
    go_on.set()
    vault.restart()
    wait_for(lambda: set(stored_models(vault)) == {name})
    assert stored_models(vault) == {name: 21}
    agent = vault.agent()
    assert (agent.do("status")["model"], agent.do("status")["next_model"]) == (other, None)
    assert by_meaning(agent, "nightly copies of client records") == NOTES[1]
    vault.restart()
    assert by_meaning(vault.agent(), "a kitten napping on a couch") == "The cat sleeps on the sofa"
    assert len(seen) == len(set(seen)) == 21


def test_a_memory_sealed_midway_leaves_no_vector_of_either_model(vault, other):
    held, go_on = threading.Event(), threading.Event()
    watch_passages(vault, other, lambda text: (held.set(), go_on.wait(30)))
    agent = vault.agent()
    memory = agent.remember(NOTES[0])
    ((key,),) = vault.sql("SELECT key FROM nodes WHERE id = ?", memory)
    vault.reviewer().do("policy.set", text=f"retrieval: {{model: {other}}}")
    assert held.wait(30)
    vault.reviewer().do("reclassify", id=memory, level="secret", title="A port")
    go_on.set()
    wait_for(lambda: agent.do("status")["model"] == other)
    assert vault.sql("SELECT 1 FROM vectors WHERE node = ?", key) == []


def test_a_missing_model_is_reported_while_recall_goes_on(vault, tmp_path):
    vault.agent().remember(NOTES[1])
    vault.set_policy(f"retrieval: {{model: {tmp_path / 'gone'}}}")
    agent = vault.agent()
    assert "no such folder" in wait_for(lambda: agent.do("status")["problems"])[0]
    assert by_meaning(agent, "nightly copies of client records") == NOTES[1]
    with pytest.raises(Invalid, match="full path"):
        vault.reviewer().do("policy.set", text="retrieval: {model: ../here}")


def test_a_missing_extra_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(other_models, "has_extra", lambda: False)
    (tmp_path / "model.safetensors").touch()
    for attempt in (lambda: load_embedder(str(tmp_path)), lambda: other_models.fetch("all-mpnet-base-v2")):
        with pytest.raises(Unavailable, match=r"pip install '\.\[sentence-transformers\]'"):
            attempt()


def test_other_weights_in_the_defaults_place_are_not_mixed_with_it(vault, other, monkeypatch):
    vault.agent().remember(NOTES[1])
    wait_for(lambda: stored_models(vault) == {DEFAULT_MODEL: 1})
    monkeypatch.setenv("LOCKLEAF_MODEL_DIR", other)
    name = watch_passages(vault, DEFAULT_MODEL, len).name
    assert name != DEFAULT_MODEL
    wait_for(lambda: stored_models(vault) == {name: 1})
    assert by_meaning(vault.agent(), "nightly copies of client records") == NOTES[1]


def test_a_text_that_fails_is_shown_and_retried_and_holds_up_no_other(vault):
    mended = threading.Event()

    def fail_on_one(text):
        if NOTES[2] in text and not mended.is_set():
            raise RuntimeError(text)

    watch_passages(vault, DEFAULT_MODEL, fail_on_one)
    agent = vault.agent()
    for text in reversed(NOTES):
        agent.remember(text)
    (problem,) = wait_for(lambda: agent.do("status")["problems"])
    assert "RuntimeError" in problem
    assert "Tuesdays" not in problem
    assert by_meaning(agent, "nightly copies of client records") == NOTES[1]
    assert agent.do("status")["unindexed"] == 1
    mended.set()
    wait_for(lambda: not agent.do("status")["problems"])
    assert by_meaning(agent, "when do we ship new versions?") == NOTES[2]


def test_a_model_that_fails_on_everything_replaces_nothing(vault, other):
    watch_passages(vault, other, lambda text: 1 / 0)
    agent = vault.agent()
    agent.remember(NOTES[1])
    vault.reviewer().do("policy.set", text=f"retrieval: {{model: {other}}}")
    assert "ZeroDivisionError" in wait_for(lambda: agent.do("status")["problems"])[0]
    assert agent.do("status")["model"] == DEFAULT_MODEL


def test_the_end_of_a_long_text_is_found_by_meaning(vault):
    agent = vault.agent()
    for text in (*NOTES, LONG_TEXT):
        agent.remember(text)
    wait_for(lambda: not agent.do("status")["unindexed"])
    assert by_meaning(agent, "which mountain spewed magma?")[:40] == LONG_TEXT[:40]


def test_model_use_takes_a_folder_and_survives_a_kill(machine, other):
    machine.init()
    machine.json("remember", NOTES[1])
    refused = machine.run("model", "use", machine.temp, *machine.as_reviewer)
    assert refused.returncode
    assert "needs tokenizer.json and model.onnx" in refused.stderr
    pid = machine.json("status")["pid"]
    assert machine.json("model", "use", "other model", *machine.as_reviewer, cwd=machine.folder)["changed"]
    os.kill(pid, signal.SIGKILL)
    machine.json("unlock", *machine.as_reviewer)
    wait_for(lambda: machine.json("model")["model"] == other)
    assert machine.json("recall", "nightly copies of client records")["results"][0]["text"] == NOTES[1]
