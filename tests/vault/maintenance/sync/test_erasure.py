import shutil

import pytest

NOTE = "Quokkas guard the cluster"


def test_a_purge_spreads_and_a_replica_long_offline_does_not_bring_it_back(replicas, pair, tmp_path):
    laptop, desktop = pair
    offline = replicas.add()
    memory = desktop.coder.remember(NOTE, about=["quokka-team"])
    desktop.coder.remember("Another")
    replicas.settle()
    old_files = shutil.copytree(replicas.shared, tmp_path / "old")
    offline.coder.remember(NOTE, about=["quokka-team"], tags=["quokka-tag"])
    laptop.reviewer().do("purge", ids=[memory])
    laptop.sync()
    assert "quokka" not in replicas.decrypted()
    shutil.copytree(old_files, replicas.shared, dirs_exist_ok=True)
    replicas.settle()
    assert "quokka" not in replicas.decrypted()
    for replica in (laptop, desktop, offline, replicas.add()):
        assert replica.texts() == ["Another"]
        assert "quokka" not in replica.dump()


def test_forgetting_and_undoing_spread(replicas, pair):
    laptop, desktop = pair
    memory = laptop.coder.remember(NOTE)
    laptop.coder.do("forget", id=memory)
    replicas.settle(1)
    assert desktop.texts() == []
    desktop.coder.do("undo", id=memory)
    replicas.settle()
    assert laptop.texts() == [NOTE]


def test_a_replica_that_missed_the_forgetting_forgets_too(replicas, pair):
    laptop, desktop = pair
    memory = laptop.coder.remember(NOTE)
    replicas.settle()
    laptop.coder.do("forget", id=memory)
    laptop.collect_for(8)
    replicas.settle()
    assert desktop.texts() == []
    assert "quokka" not in replicas.decrypted()
    desktop.collect_for(8)
    assert "quokka" not in desktop.dump()


def test_raising_to_secret_takes_the_plain_text_from_every_replica(replicas, pair):
    laptop, desktop = pair
    memory = laptop.coder.remember(NOTE)
    replicas.settle()
    laptop.reviewer().do("reclassify", id=memory, level="secret", title="The guards")
    replicas.settle()
    assert desktop.texts() == ["The guards"]
    assert "quokka" not in desktop.dump() + replicas.decrypted()


def test_use_on_one_machine_keeps_a_memory_alive_on_another(replicas, pair):
    laptop, desktop = pair
    laptop.coder.remember(NOTE, level="sensitive")
    laptop.coder.remember("The lunch order goes out at noon", level="sensitive")
    replicas.settle()
    for days in (20, 20):
        for replica in pair:
            replica.clock.advance(days=days)
        assert laptop.coder.texts("quokkas", modes=["keyword"]) == [NOTE]
    desktop.coder.do("gc")
    replicas.settle(1)
    assert desktop.texts() == [NOTE]


def test_one_replicas_expiry_never_spreads_until_another_agrees(replicas, pair):
    hasty, steady = pair
    hasty.coder.remember(NOTE, ttl="7d")
    hasty.sync()
    hasty.collect_for(8)
    assert "quokka" not in hasty.dump()
    replicas.settle()
    assert steady.texts() == replicas.add().texts() == [NOTE]
    steady.collect_for(8)
    replicas.settle()
    assert "quokka" not in replicas.decrypted()


def test_what_expired_here_while_in_use_elsewhere_comes_back(replicas, pair):
    idle, busy = pair
    idle.set_policy("temporal_retention: {purge_stores: true}\nagents: {coder: {max_retention_days: 9}}")
    idle.coder.remember(NOTE)
    replicas.settle()
    busy.clock.advance(days=8)
    assert busy.texts() == [NOTE]
    idle.collect_for(11)
    assert "quokka" not in idle.dump()
    replicas.settle()
    assert idle.texts() == [NOTE]


@pytest.mark.parametrize("count", [1, 2])
def test_a_days_expiries_share_one_checkpoint(replicas, count):
    machines = [replicas.add() for _ in range(count)]
    for hours in (1, 2):
        machines[0].coder.remember(f"Quokka {hours} is on call", ttl=f"{hours}h")
    replicas.settle()
    written = set(replicas.segments())
    for hours, is_kept in ((1, True), (1, True), (23, False)):
        for replica in machines:
            replica.clock.advance(hours=hours)
            replica.coder.do("gc")
        replicas.settle()
        assert (written <= set(replicas.segments())) == ("quokka" in replicas.decrypted()) == is_kept
