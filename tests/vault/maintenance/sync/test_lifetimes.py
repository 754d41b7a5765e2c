"""What ends on one machine while another still wants it, and what is derived from it."""

import threading

import pytest

from tests.support import wait_for
from vault.access.call import Call
from vault.model.caller import KEEPER
from vault.model.graph import Content
from vault.model.vocabulary import Tier

NOTE = "Quokkas guard the cluster"
FINDING = {"type": "finding", "label": NOTE, "metadata": {"file": "a.py", "line": 1, "severity": "low"}}


def reflect_on(replica, episode):
    call = Call(replica.services, KEEPER)
    with call.db.transaction():
        graph = replica.services.graph
        space = graph.spaces[graph.nodes.get(episode).space]
        screened = call.screen(Content(text=f"In short: {NOTE}"), space, None)
        call.write.add(space, screened, tier=Tier.REFLECTION, derived_from=[episode])


def report(replica, **changes):
    replica.coder.do("graph.create", graph_id="review")
    return replica.coder.do("graph.add", graph_id="review", nodes=[FINDING | changes])["nodes"][0]["id"]


def findings(replica):
    rows = replica.sql("SELECT body ->> '$.text' FROM nodes WHERE type = 'finding' AND NOT hidden")
    return sorted(text for (text,) in rows)


def test_a_reflection_made_elsewhere_does_not_outlive_a_purge(replicas, pair):
    laptop, desktop = pair
    episode = laptop.coder.remember(NOTE, tier="episodic")
    replicas.settle()
    reflect_on(desktop, episode)
    desktop.sync()
    laptop.reviewer().do("purge", ids=[episode])
    laptop.sync()
    assert "quokka" not in laptop.dump() + replicas.decrypted()


def test_a_reflection_goes_when_its_episode_is_forgotten_elsewhere(replicas, pair):
    laptop, desktop = pair
    episode = laptop.coder.remember(NOTE, tier="episodic")
    replicas.settle()
    reflect_on(desktop, episode)
    laptop.coder.do("forget", id=episode)
    replicas.settle()
    assert "in short" not in laptop.dump() + desktop.dump() + replicas.decrypted()


@pytest.mark.parametrize("checkpoint", [False, True])
@pytest.mark.parametrize("how", ["pin", "repeat"])
def test_what_was_made_to_last_elsewhere_comes_back_after_its_ttl(replicas, pair, how, checkpoint):
    offline, other = pair
    memory = offline.coder.remember(NOTE, ttl="1d")
    replicas.settle()
    if how == "pin":
        other.reviewer().do("retention.pin", ids=[memory])
    else:
        other.coder.remember(NOTE)
    if checkpoint:
        other.reviewer().do("purge", ids=[other.coder.remember("Another")])
    offline.collect_for(2)
    other.sync()
    replicas.settle()
    assert offline.texts() == other.texts() == [NOTE]


def test_a_newcomer_can_store_what_once_expired_everywhere(replicas, pair):
    pair[0].coder.remember(NOTE, ttl="1d")
    replicas.settle()
    for replica in pair:
        replica.collect_for(2)
    replicas.settle()
    replicas.add().coder.remember(NOTE)
    replicas.settle()
    assert pair[0].texts() == [NOTE]


def test_one_finding_reported_on_both_fuses(replicas, pair):
    report(pair[0], metadata=FINDING["metadata"] | {"severity": "high"})
    report(pair[1])
    replicas.settle()
    for replica in pair:
        severities = "SELECT body ->> '$.metadata.severity' FROM nodes WHERE type = 'finding'"
        assert replica.sql(severities) == [("high",)]


def test_an_ended_run_leaves_the_store_and_stays_ended(replicas, pair):
    laptop, desktop = pair
    report(laptop)
    laptop.sync()
    laptop.coder.do("runs.end")
    desktop.clock.advance(hours=1)
    report(desktop, label="A later review")
    laptop.sync()
    assert "quokka" not in replicas.decrypted()
    replicas.settle()
    assert findings(laptop) == findings(desktop) == ["A later review"]


def test_a_graph_in_use_on_one_machine_is_not_idle_on_another(replicas, pair):
    busy, idle = pair
    busy.set_policy("temporal_retention: {graph_level_expiry: {idle_expiry_days: 3}}")
    report(busy)
    for _ in range(3):
        for replica in pair:
            replica.clock.advance(days=2)
        assert not busy.coder.do("graph.create", graph_id="review")["created"]
        replicas.settle(1)
    assert not idle.coder.do("graph.create", graph_id="review")["created"]
    assert not replicas.add().coder.do("graph.create", graph_id="review")["created"]


def test_a_pin_holds_a_graph_on_every_machine(replicas, pair):
    finding = report(pair[0], classification="public")
    pair[0].reviewer().do("retention.pin", ids=[finding])
    replicas.settle()
    assert pair[1].coder.do("graph.retention_status", graph_id="review")["graph_expires_at"] is None


def test_locking_does_not_wait_for_a_store_that_hangs(replicas, monkeypatch):
    laptop, asked, released = replicas.add(), threading.Event(), threading.Event()

    class Hanging:
        def __init__(self, folder):
            pass

        def list(self, prefix):
            asked.set()
            released.wait(20)
            released.set()
            raise OSError("timed out")

    monkeypatch.setattr("obstore.store.LocalStore", Hanging)
    wait_for(lambda: laptop.services.background.wake("syncing") or asked.is_set())
    laptop.stop()
    assert not released.is_set()
    released.set()


def test_a_memory_merged_elsewhere_into_a_purged_one_is_forgotten_and_no_more(replicas, pair):
    laptop, desktop = pair
    survivor, duplicate = (laptop.coder.remember(text) for text in ("One", "Two"))
    replicas.settle()
    with desktop.services.db.transaction():
        node = desktop.services.graph.nodes.get(duplicate)
        Call(desktop.services, KEEPER).write.update(node, "deduplicated", merged_into=survivor)
    desktop.sync()
    laptop.reviewer().do("purge", ids=[survivor])
    laptop.sync()
    forgotten = "SELECT id FROM nodes WHERE body ->> '$.forgotten_at' IS NOT NULL"
    assert laptop.sql(forgotten) == [(duplicate,)]
