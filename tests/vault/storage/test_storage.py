from datetime import timedelta

import pytest

from vault.access.call import Call
from vault.crypto.keys import Key
from vault.errors import Damaged, Unavailable
from vault.graph.merge import fold
from vault.model.caller import KEEPER
from vault.model.graph import Node
from vault.storage.database import Database
from vault.storage.migrations import STEPS, migrate

KEY = Key(bytes(32))


def version(db):
    with db.transaction():
        return db.value("PRAGMA user_version")


def test_a_migration_and_its_record_stand_or_fall_together(tmp_path):
    def broken(db):
        db.execute("CREATE TABLE later (x)")
        raise RuntimeError

    db = Database(tmp_path / "vault.db", KEY)
    with pytest.raises(RuntimeError):
        migrate(db, [*STEPS, broken])
    assert version(db) == len(STEPS)
    migrate(db, [*STEPS, lambda db: db.execute("CREATE TABLE later (x)")])
    assert version(db) == len(STEPS) + 1
    with pytest.raises(Unavailable, match="upgrade Lockleaf"):
        migrate(db)


def test_a_wrong_key_is_reported_quietly_and_changes_nothing(tmp_path, capfd):
    db = Database(tmp_path / "vault.db", KEY)
    migrate(db)
    db.close()
    before = db.path.read_bytes()
    with pytest.raises(Damaged, match="another vault"):
        Database(db.path, Key(b"x" * 32))
    assert db.path.read_bytes() == before
    assert capfd.readouterr() == ("", "")


def test_the_log_adds_up_to_the_state_even_if_the_clock_goes_back(vault):
    agent = vault.agent()
    first = agent.remember("One", about=["thing"], session="s", ttl="1h")
    vault.clock.now -= timedelta(days=1)
    vault.agent("other").remember("One", about=["thing"], tags=["x"], metadata={"a": 1})
    second = agent.remember("Two", supersedes=first, session="s")
    agent.do("forget", id=second)
    vault.restart()
    vault.agent().do("undo", id=second)
    graph = vault.services.graph
    with vault.services.db.transaction():
        nodes = graph.nodes.where("1")
        assert len(nodes) == 3
        for node in nodes:
            assert (
                Node.model_validate(fold(reversed(graph.log.of([node.id])))).model_dump() == node.model_dump()
            )


def test_a_purge_leaves_a_tombstone_and_a_repeat_starts_a_new_generation(vault):
    agent = vault.agent()
    memory = agent.remember("Quokkas guard the cluster", about=["cluster"])
    with vault.services.db.transaction():
        Call(vault.services, KEEPER).write.purge(vault.services.graph.nodes.get(memory), "test")
    assert (memory,) in vault.sql("SELECT id FROM tombstones")
    assert vault.sql("SELECT action FROM changes WHERE subject = ? OR kind = 'edge'", memory) == [("purge",)]
    assert agent.texts("quokkas") == []
    assert agent.remember("Quokkas guard the cluster", about=["cluster"]) != memory


def test_a_deleted_database_is_reported_instead_of_made_again(vault):
    vault.agent().remember("Quokkas guard the cluster")
    vault.stop()
    aside = vault.home.database.rename(vault.folder / "aside")
    with pytest.raises(Damaged, match="is missing. Put it back"):
        vault.start()
    aside.rename(vault.home.database)
    vault.start()
    assert vault.agent().texts() == ["Quokkas guard the cluster"]


def test_a_failed_hook_stops_no_other_and_the_write_is_a_success(vault):
    def fail():
        raise RuntimeError("Builds use ninja")

    agent, db = vault.agent(), vault.services.db
    vault.services.graph.watchers.insert(0, lambda old, new: db.on_commit(fail))
    assert agent.do("remember", text="Builds use ninja")["status"] == "stored"
    assert agent.texts("ninja") == ["Builds use ninja"]
    [problem] = agent.do("status")["problems"]
    assert problem.startswith("after a write: a fault in Lockleaf (RuntimeError)")
    assert "ninja" not in problem
    vault.restart()
    assert vault.agent().do("status")["problems"] == []


def test_a_failed_rollback_hook_stops_no_other_and_hides_no_error(tmp_path):
    db, undone = Database(tmp_path / "vault.db", KEY), []

    def write():
        with db.transaction():
            db.on_rollback(lambda: undone.append(True))
            db.on_rollback(lambda: 1 / 0)
            raise Unavailable("the cause")

    with pytest.raises(Unavailable, match="the cause"):
        write()
    assert undone == [True]
    assert "ZeroDivisionError" in db.problems["after a write"]
