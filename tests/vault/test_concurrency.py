"""Readers beside writers: who waits for whom, and what each sees."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import pytest

from tests.support import wait_for
from vault.access.call import Call
from vault.access.callers import caller_for
from vault.errors import Denied, NotFound
from vault.features.memory.remember import remember
from vault.operations.memory import RememberRequest
from vault.storage.database import ReadOnly


class Abandoned(Exception):
    pass


@contextmanager
def under_way(vault, enclosure, begin=lambda: None, end=lambda: None):
    """Meanwhile another thread is inside `enclosure`, running statement after statement."""
    begun, done = threading.Event(), threading.Event()

    def work():
        with suppress(Abandoned), enclosure():
            begin()
            begun.set()
            while not done.wait(0.001):
                vault.services.db.value("SELECT count(*) FROM nodes")
            end()

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        try:
            wait_for(lambda: begun.is_set() or working.done())
            yield
        finally:
            done.set()
        working.result()


def long_write(vault, text="The cache is warmed at dawn", end=lambda: None, **arguments):
    services = vault.services
    call = Call(services, caller_for(services, vault.identity("writer")))
    request = RememberRequest.parse({"text": text, **arguments})
    return under_way(vault, services.db.transaction, lambda: remember(call, request), end)


def log_bytes(vault):
    return vault.home.database.with_name(vault.home.database.name + "-wal").stat().st_size


@pytest.mark.parametrize("commits", [True, False])
def test_reads_go_on_during_a_write_and_see_none_of_it(vault, commits):
    def end():
        if not commits:
            raise Abandoned

    agent = vault.agent()
    # Enough for the term's uses to be cached.
    stored = agent.do("remember", items=[{"text": f"The cache has shard {n}"} for n in range(60)])["items"]

    def seen(by):
        found = by.texts("cache dawn", modes=["keyword"])
        return any("dawn" in text for text in found), by.do("briefing")["store"]["contexts"]

    before = seen(agent)
    with long_write(vault, context="ops", end=end):
        assert seen(agent) == seen(vault.agent("newcomer")) == before
        assert agent.do("show", id=stored[0]["id"])["text"] == "The cache has shard 0"
        assert agent.do("status")["nodes"] == 60
    assert seen(agent) == ((True, sorted([*before[1], "ops"])) if commits else before)
    assert agent.do("status")["problems"] == []


def test_reads_go_on_during_a_long_read_and_the_write_that_waits_for_it(vault):
    agent, db = vault.agent(), vault.services.db
    memory = agent.remember("The port is 80")
    with ThreadPoolExecutor(1) as pool:
        with under_way(vault, db.reading):
            forgetting = pool.submit(vault.agent().do, "forget", id=memory)
            for _ in range(10):
                assert agent.texts() == ["The port is 80"]
            assert not forgetting.done()
        forgetting.result()
    assert agent.texts() == []


def test_a_read_during_a_write_restarts_the_countdown_from_when_it_was_made(vault):
    agent = vault.agent()
    memory = agent.remember("The port is 80")
    vault.clock.advance(days=3)
    read_at = vault.clock()
    with long_write(vault):
        agent.do("show", id=memory)
        vault.clock.advance(days=1)
    vault.restart()
    with vault.services.db.reading():
        assert vault.services.graph.nodes.get(memory).used_at == read_at


def test_an_audited_read_waits_until_its_entry_is_committed(vault):
    agent = vault.agent()
    memory = agent.remember("The merger is in May", level="sensitive")
    with ThreadPoolExecutor(1) as pool:
        with long_write(vault):
            showing = pool.submit(agent.do, "show", id=memory)
            with pytest.raises(TimeoutError):
                showing.result(0.2)
        assert showing.result()["text"] == "The merger is in May"
    assert vault.sql("SELECT count(*) FROM audit WHERE event = 'read'") == [(1,)]


def test_a_reader_cannot_write(vault):
    db = vault.services.db
    for write in (db.execute, db.rows):
        with db.reading(), db.transaction(), pytest.raises(ReadOnly):
            write("DELETE FROM local")


def test_a_purge_outlasts_a_long_read_and_then_empties_the_log(vault):
    memory, db = vault.agent().remember("The port is 80"), vault.services.db
    vault.services.background.stop()
    reviewer = vault.reviewer()
    with ThreadPoolExecutor(1) as pool:
        with under_way(vault, db.reading):
            purging = pool.submit(reviewer.do, "purge", ids=[memory])
            with pytest.raises(TimeoutError):
                purging.result(0.2)
        purging.result()
    assert log_bytes(vault) == 0


def test_what_is_purged_during_a_backup_leaves_the_log_when_that_ends(vault):
    memory = vault.agent().remember("The port is 80")
    vault.services.background.stop()
    with vault.services.db.frozen():
        vault.reviewer().do("purge", ids=[memory])
    assert log_bytes(vault) == 0


@pytest.mark.slow
def test_sixteen_clients_lose_nothing_and_see_no_half_call_nor_what_was_withdrawn(vault):
    rounds, batch = 4, 30
    vault.set_policy("supervisor: {rules: [{agent: reader, level: sensitive, action: deny}]}")
    withdrawn, done = [], threading.Event()

    def write(agent, name):
        for turn in range(rounds):
            items = [{"text": f"Shard {n} of {name}-{turn} is warm"} for n in range(batch)]
            agent.do("remember", items=items, context="batches")
            assert agent.texts(context="batches")

    def withdraw(agent, reviewer, name):
        for turn in range(rounds * 2):
            memory = agent.remember(f"The doomed flag {name}-{turn} is on", context="doomed")
            assert agent.do("show", id=memory)
            if turn % 2:
                agent.do("forget", id=memory)
            else:
                reviewer.do("reclassify", id=memory, level="sensitive")
            withdrawn.append(memory)

    def read(agent):
        for turn in count():
            is_last, gone = done.is_set(), set(withdrawn)
            query = "doomed flag" if turn % 2 else None
            found = agent.do("recall", query=query, modes=["keyword"], context="doomed", limit=50)["results"]
            assert not gone & {memory["id"] for memory in found}
            for memory in list(gone)[:2]:
                with pytest.raises((Denied, NotFound)):
                    agent.do("show", id=memory)
            sizes = {space["name"]: space["memories"] for space in agent.do("spaces")["spaces"]}
            assert sizes.get("batches", 0) % batch == 0
            if is_last:
                break
        return sizes["batches"]

    vault.agent().remember("The first flag is off", context="doomed")
    with ThreadPoolExecutor(16) as pool:
        readers = [pool.submit(read, vault.agent("reader")) for _ in range(8)]
        writers = [pool.submit(write, vault.agent(), f"w{n}") for n in range(6)]
        writers += [pool.submit(withdraw, vault.agent(), vault.reviewer(), f"x{n}") for n in range(2)]
        try:
            for writer in writers:
                writer.result()
        finally:
            done.set()
        assert [reader.result() for reader in readers] == [6 * rounds * batch] * 8
    assert vault.agent().do("status")["problems"] == []
    vault.restart()
    assert {s["name"]: s["memories"] for s in vault.agent().do("spaces")["spaces"]}[
        "batches"
    ] == 6 * rounds * batch
