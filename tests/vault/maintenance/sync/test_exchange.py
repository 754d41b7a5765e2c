import shutil

import pytest

from tests.credentials import github_token
from tests.support import RunningVault, wait_for
from tests.vault.maintenance.sync.support import Replica
from vault.errors import Conflict, Denied, Invalid, Unavailable
from vault.maintenance.sync.remote import Remote


def test_memories_edges_and_secrets_arrive_and_the_store_learns_nothing(replicas, pair):
    laptop, desktop = pair
    token = github_token()
    secret = laptop.coder.remember(f"The quokka deploy token is {token}")
    laptop.coder.remember("Quokkas guard the cluster", about=["wombat"], context="numbat")
    laptop.coder.do("edges.link", source="wombat", target="dingo", rel_type="depends_on", context="numbat")
    assert laptop.sync()["sent"] == desktop.sync()["received"] > 0
    assert desktop.texts() == laptop.texts()
    assert desktop.coder.texts("which marsupials protect the servers?", modes=["semantic"])[0].startswith(
        "Quokkas"
    )
    assert [edge["target"] for edge in desktop.coder.do("edges.list", rel_type="depends_on")["edges"]] == [
        "dingo"
    ]
    assert token in desktop.reviewer().read_secret(secret).text
    assert token.lower() not in replicas.decrypted() + desktop.dump()
    files = [path for path in replicas.shared.rglob("*") if path.is_file()]
    seen = b"".join(bytes(path.relative_to(replicas.shared)) + path.read_bytes() for path in files).lower()
    assert not [word for word in (b"quokka", b"wombat", b"numbat", b"coder") if word in seen]


def test_with_nothing_new_nothing_is_written(replicas, pair):
    pair[0].coder.remember("One")
    replicas.settle()
    before = replicas.segments()
    replicas.settle()
    assert replicas.segments() == before


def test_the_keeper_syncs_by_itself(pair):
    laptop, desktop = pair
    laptop.coder.remember("One")
    assert laptop.coder.do("status")["sync"]["unsent"] > 0
    laptop.restart()
    wait_for(lambda: laptop.coder.do("status")["sync"]["unsent"] == 0)
    desktop.restart()
    wait_for(lambda: desktop.texts() == ["One"])


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "flipped": flip,
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-20]),
    "emptied": lambda path: path.write_bytes(b""),
    "missing": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_segment_is_reported_and_written_again(replicas, pair, damage):
    laptop, desktop = pair
    replicas.settle()
    for text in ("One", "Two"):
        laptop.coder.remember(text)
        laptop.sync()
    DAMAGE[damage](replicas.segments()[-2])
    assert desktop.sync()["problems"]
    assert "One" not in desktop.texts()
    assert desktop.coder.do("status")["problems"][0].startswith("sync: ")
    assert [state["problems"] for state in replicas.settle(1)] == [[], []]
    assert desktop.texts() == ["One", "Two"]


def test_a_repeated_segment_changes_nothing(replicas, pair):
    laptop, desktop = pair
    laptop.coder.remember("One")
    replicas.settle()
    last = replicas.segments()[-1]
    shutil.copy(last, last.with_name(f"{last.stem} (conflicted copy).segment"))
    assert [(state["received"], state["problems"]) for state in replicas.settle(1)] == [(0, [])] * 2
    assert desktop.texts() == ["One"]


def test_an_emptied_store_is_filled_again(replicas, pair):
    pair[1].coder.remember("One")
    replicas.settle()
    shutil.rmtree(replicas.shared / "lockleaf-sync")
    pair[0].sync()
    assert replicas.add().texts() == ["One"]


def test_a_newer_format_is_refused_and_left_untouched(replicas, pair):
    newer = replicas.segments()[0].with_name("later.segment")
    newer.write_bytes(b"lockleaf-segment 999\nunknown")
    pair[0].reviewer().do("purge", ids=[pair[0].coder.remember("One")])
    assert "newer Lockleaf" in pair[0].sync()["problems"][0]
    assert newer.exists()


def test_an_absent_folder_is_an_error_that_loses_nothing(replicas, pair):
    laptop, desktop = pair
    laptop.coder.remember("One")
    away = replicas.shared.rename(replicas.shared.with_name("away"))
    with pytest.raises(Unavailable, match="is not there. Mount it"):
        laptop.sync()
    away.rename(replicas.shared)
    replicas.settle(1)
    assert desktop.texts() == ["One"]


def test_only_the_reviewer_names_a_store_and_never_another_vaults(replicas, pair, tmp_path):
    other = RunningVault(tmp_path / "other")
    other.start()
    try:
        destination = {"url": str(replicas.shared)}
        with pytest.raises(Invalid, match="syncs nowhere"):
            other.agent().do("sync")
        with pytest.raises(Denied):
            other.agent().do("sync.set", destination=destination)
        with pytest.raises(Conflict, match="another vault"):
            other.reviewer().do("sync.set", destination=destination)
    finally:
        other.stop()


def test_a_copied_vault_is_a_new_replica(replicas, pair, tmp_path):
    laptop, desktop = pair
    laptop.coder.remember("Before")
    laptop.stop()
    copy = Replica(tmp_path / "copy")
    shutil.copytree(laptop.home.root, copy.home.root, dirs_exist_ok=True)
    replicas.all.append(copy)
    for replica, text in ((laptop, "Original"), (copy, "Copy")):
        replica.start()
        replica.coder.remember(text)
    assert len({state["replica"] for state in replicas.settle()}) == 3
    assert desktop.texts() == laptop.texts() == copy.texts() == ["Before", "Copy", "Original"]


def test_frames_are_cut_by_their_size(replicas, pair, monkeypatch):
    monkeypatch.setattr("vault.maintenance.sync.segment._FRAME_BYTES", 20_000)
    monkeypatch.setattr("vault.maintenance.sync.segment._LARGEST_FRAME", 21_000)
    tags = [f"tag {number} " + "long " * 20 for number in range(50)]
    pair[0].coder.do("remember", items=[{"text": f"Note {number}", "tags": tags} for number in range(12)])
    assert [state["problems"] for state in replicas.settle(1)] == [[], []]
    assert len(pair[1].texts()) == 12


def test_what_is_published_was_flushed_first(replicas, monkeypatch):
    """SQLite flushes only at the commit of a durable transaction that wrote something."""
    replica, steps = replicas.add(), []
    db, write = replica.services.db, Remote.write
    begin = db._begin

    def note_flush(durable):
        begin(durable)
        before = db.value("SELECT total_changes()")
        if durable:
            db.on_commit(lambda: db.value("SELECT total_changes()") > before and steps.append("flushed"))

    replica.coder.remember("The port is 80")
    monkeypatch.setattr(db, "_begin", note_flush)
    monkeypatch.setattr(Remote, "write", lambda *given: steps.append("published") or write(*given))
    replica.engine.sync.exchange()
    assert steps[:2] == ["flushed", "published"]
