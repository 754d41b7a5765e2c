"""What a recall waits for while vectors are still being made."""

import threading

import pytest

from tests.support import wait_for
from tests.vault.indexes.test_models import LONG_TEXT, NOTES, by_meaning, watch_passages
from vault.indexes.embedding.model_files import DEFAULT_MODEL
from vault.indexes.semantic.backlog import Backlog


def backlog_of(count, size=120):
    backlog = Backlog()
    for key in range(count):
        backlog.add(key, "shop", "coder", size)
    return backlog


@pytest.mark.parametrize(
    ("count", "size", "store", "reader", "awaited"),
    [
        (200, 120, "shop", "coder", 200),
        (200, 120, "blog", "coder", 0),
        (200, 120, "shop", "tester", 0),
        (5, 120, "shop", "tester", 5),
        (30, 1900, "shop", "coder", 0),
        (1, 60_000, "shop", "coder", 0),
    ],
)
def test_a_search_waits_for_little_work_in_its_own_stores(count, size, store, reader, awaited):
    assert len(backlog_of(count, size).hurry({store}, reader)) == awaited


def test_a_bulk_backlog_stands_until_its_end_and_another_store_goes_ahead():
    backlog = backlog_of(1000)
    backlog.add(1000, "blog", "coder", 120)
    backlog.add(1001, "shop", "coder", 120)
    assert backlog.hurry({"blog"}, "coder") == backlog.next_short() == [1000]
    while batch := backlog.next_short():
        assert backlog.hurry({"shop"}, "coder") == []
        for key in batch:
            backlog.remove(key)
    backlog.add(1002, "shop", "coder", 120)
    assert backlog.hurry({"shop"}, "coder") == [1002]


def test_a_long_text_under_way_holds_up_no_note_and_is_reported(vault):
    held, go_on = threading.Event(), threading.Event()
    watch_passages(vault, DEFAULT_MODEL, lambda text: "volcano" in text and (held.set(), go_on.wait(60)))
    agent, elsewhere = vault.agent(), vault.agent(project="blog")
    try:
        assert agent.do("remember", text=LONG_TEXT)["vectors_pending"]
        assert held.wait(30)
        for writer in (agent, elsewhere):
            assert "vectors_pending" not in writer.do("remember", text=NOTES[1])
            assert by_meaning(writer, "nightly copies of client records") == NOTES[1]
        assert "pending for 1 " in agent.do("recall", query="database")["notes"][0]
        assert not elsewhere.do("recall", query="database")["degraded"]
        assert agent.do("status")["unindexed"] == 1
    finally:
        go_on.set()
    wait_for(lambda: not agent.do("status")["unindexed"])
