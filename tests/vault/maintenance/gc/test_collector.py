import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.client.connection import Client
from tests.credentials import github_token
from tests.support import LOCKLEAF, TestAgent, covers, wait_for
from tests.vault.maintenance.gc.pairs import SAME
from vault.access.call import Call
from vault.errors import Denied, Limit
from vault.maintenance.gc.decay import RELEVANCE_FLOOR
from vault.model.caller import KEEPER, Identity


def relevance(vault, memory):
    return vault.sql("SELECT relevance FROM nodes WHERE id = ?", memory)[0][0]


def heard(subscription, kind):
    return wait_for(lambda: [event for event in subscription.take(0.1) if event.type == kind])[0]


def bulky(count, **fields):
    return [{"text": f"Note {n}", "metadata": {"log": "lorem ipsum " * 700}, **fields} for n in range(count)]


@covers("gc.interval_minutes")
def test_the_worker_keeps_to_its_interval_across_a_restart(vault):
    vault.set_policy("gc: {interval_minutes: 600}")
    vault.agent().remember("Short lived", ttl="1h")
    vault.clock.advance(minutes=599)
    vault.engine.collector.settle_seconds = 0
    vault.engine.collector.run_if_due()
    assert vault.reviewer().do("gc.last")["report"] is None
    vault.stop()
    vault.clock.advance(minutes=2)
    vault.start()
    with vault.services.events.subscribe() as events:
        vault.engine.collector.settle_seconds = 0
        assert heard(events, "GC_RUN").details == {"automatic": True}
    assert "short lived" not in vault.dump()
    vault.restart()
    assert vault.reviewer().do("status")["last_gc"]["expired"] == {"deleted": 1}
    status = vault.agent().do("status")
    assert status["last_gc_at"]
    assert status["last_gc"] is None


@covers("gc.stale_after_days", "gc.decay_half_life_days")
def test_only_what_no_other_session_used_decays(vault):
    vault.set_policy("gc: {stale_after_days: 5, decay_half_life_days: 10}")
    writer, reader = vault.agent(), vault.agent("reader")
    lonely, shared = writer.remember("Otters hold hands"), writer.remember("Builds use ninja")
    reader.do("show", id=shared)
    vault.clock.advance(days=4)
    assert writer.do("gc")["stale"] == 0
    vault.clock.advance(days=11)
    preview = writer.do("gc", dry_run=True)
    assert (preview["stale"], preview["decayed"], relevance(vault, lonely)) == (2, 1, 1)
    assert writer.do("gc") == preview | {"dry_run": False}
    assert (relevance(vault, lonely), relevance(vault, shared)) == (0.5, 1)
    assert writer.do("gc")["decayed"] == 0
    vault.clock.advance(days=300)
    writer.do("gc")
    assert relevance(vault, lonely) == RELEVANCE_FLOOR
    assert reader.texts("otters")[0] == "Otters hold hands"
    assert relevance(vault, lonely) == 1


def test_a_pinned_fact_does_not_decay(vault):
    memory = vault.agent().remember("Otters hold hands")
    with vault.services.db.transaction():
        node = vault.services.graph.nodes.get(memory)
        Call(vault.services, KEEPER).write.override(node, "pinned", pinned=True)
    vault.clock.advance(days=200)
    assert (vault.agent().do("gc")["decayed"], relevance(vault, memory)) == (0, 1)


def test_an_agent_collects_only_what_it_may_read(vault):
    vault.set_policy("agents: {narrow: {allowed_tiers: [semantic]}}")
    for text in SAME[0]:
        vault.agent(project="blog").remember(text)
        vault.agent().remember(text, tier="procedural")
    vault.agent(project="blog").remember("Short lived", ttl="1h")
    vault.clock.advance(days=40)
    report = vault.agent("narrow").do("gc")
    assert (report["expired"], report["stale"], report["merged"]) == ({}, 0, 0)
    with pytest.raises(Denied):
        vault.agent("narrow").do("gc.last")
    with ThreadPoolExecutor() as pool:
        reports = pool.map(lambda reviewer: reviewer.do("gc"), [vault.reviewer(), vault.reviewer()])
    assert sorted(report["merged"] for report in reports) == [0, 2]


@covers("gc.compact_after_share")
def test_compaction_follows_enough_deletions(vault):
    vault.set_policy("gc: {compact_after_share: 0.99}")
    agent = vault.agent()
    agent.do("remember", items=bulky(30, ttl="1h"))
    agent.remember("Builds use ninja")
    agent.texts("note")
    vault.clock.advance(hours=2)
    assert not agent.do("gc")["compacted"]
    vault.reviewer().do("policy.set", text="gc: {compact_after_share: 0.5}")
    with vault.services.events.subscribe() as events:
        report = agent.do("gc")
        assert heard(events, "INDEX_REBUILT").details["cause"] == "compaction"
    assert report["freed_bytes"] > 400_000
    assert vault.sql("PRAGMA freelist_count") == [(0,)]
    assert agent.texts("which build tool") == ["Builds use ninja"]
    assert not agent.do("gc")["compacted"]


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_a_lost_snapshot_is_rebuilt_and_announced(vault, fault):
    vault.agent().remember("Builds use ninja")
    vault.agent().texts("ninja")
    vault.stop()
    vault.home.vector_snapshot.unlink(missing_ok=True)
    if fault == "damaged":
        vault.home.derived.mkdir(exist_ok=True)
        vault.home.vector_snapshot.write_bytes(os.urandom(200))
    load, listening = vault.load_embedder, threading.Event()
    vault.load_embedder = lambda model: listening.wait(30) and load(model)
    vault.start()
    with vault.services.events.subscribe() as events:
        listening.set()
        assert heard(events, "INDEX_REBUILT").details["cause"] == f"its snapshot was {fault}"


@covers("gc.max_size_mb")
def test_a_full_vault_refuses_new_content_and_nothing_else(vault):
    vault.set_policy("gc: {max_size_mb: 1}")
    agent = vault.agent()
    kept, doomed = agent.remember("Builds use ninja"), agent.remember("Otters hold hands")
    with pytest.raises(Limit, match=r"gc\.max_size_mb is 1,"):
        agent.do("remember", items=bulky(80))
    assert agent.do("status")["nodes"] == 2
    vault.set_policy("gc: {max_size_mb: 0.01}")
    agent = vault.agent()
    for writer in (agent, vault.reviewer()):
        with pytest.raises(Limit):
            writer.remember(f"Push with {github_token()}")
    status = agent.do("status")
    assert status["size_bytes"] > status["max_size_bytes"] == 10485
    agent.do("forget", id=doomed)
    agent.do("gc")
    assert agent.texts("ninja") == ["Builds use ninja"]
    vault.reviewer().do("reclassify", id=kept, level="secret", title="The build tool")
    vault.set_policy("gc: {max_size_mb: 5}")
    assert vault.agent().remember("There is room again")


def test_the_backup_before_a_migration_takes_none_of_the_room(vault):
    vault.home.backups.mkdir(exist_ok=True)
    (vault.home.backups / "before-migration.backup").write_bytes(bytes(2**21))
    vault.set_policy("gc: {max_size_mb: 1}")
    assert vault.agent().remember("Builds use ninja")
    assert vault.agent().do("status")["size_bytes"] < 2**20


def test_a_kill_during_collection_loses_nothing(machine):
    machine.init()
    machine.json("unlock", *machine.as_reviewer)
    notes = [f"The worker number {n} reads its jobs from the main queue" for n in range(100)]
    items = [{"text": text + end, "tags": [tag]} for text in notes for end, tag in (("", "a"), (".", "b"))]
    with TestAgent(machine.home, Identity(agent="coder")) as agent:
        agent.do("remember", items=items)
        wait_for(lambda: not agent.do("status")["unindexed"])
        pid = agent.do("status")["pid"]
        with Client(machine.home, Identity(agent="watcher")) as watcher:
            events = watcher.events()
            with subprocess.Popen([LOCKLEAF, "gc"], env=machine.env, cwd=machine.project) as collecting:
                next(event for event in events if event.type == "FACT_CHANGED")
                os.kill(pid, signal.SIGKILL)
    assert collecting.returncode == 1
    machine.json("unlock", *machine.as_reviewer)
    assert "MERGED INTO" in machine.run("gc", "--dry-run").stdout
    assert 0 < machine.json("gc", *machine.as_reviewer)["merged"] < 100
    assert "Collected at" in machine.run("gc", "--last", *machine.as_reviewer).stdout
    assert "MB of 500 MB" in machine.run("status").stdout
    with TestAgent(machine.home, Identity(agent="coder")) as agent:
        assert agent.do("status")["nodes"] == 100
        for number in (0, 1, 2, 50, 99):
            assert notes[number] in agent.texts(notes[number], tags=["b"])
