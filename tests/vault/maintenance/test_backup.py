import io
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.admin import control, restoring
from tests.support import START, RunningVault, _keys, covers, wait_for
from tests.vault.features.sessions.records import capture, found
from tests.vault.maintenance.support import problems_in
from vault import engine
from vault.errors import Conflict, Damaged, Denied, Invalid, Unavailable, VaultError
from vault.maintenance.backup import file, taking
from vault.maintenance.backup.file import BackupManifest, BackupReader, encode
from vault.storage import LATEST_FORMAT
from vault.storage.migrations import STEPS


@pytest.fixture
def restore(monkeypatch):
    """Into a vault whose keeper is a thread of this process."""
    monkeypatch.setattr(control, "unlock", lambda *_: None)
    started = []

    def into(vault, path):
        vault.stop()
        with restoring.open_backup(Path(path)) as backup:
            restoring.restore(vault.home, backup, backup.header, vault.keyring.everyday, print, replace=True)
        vault.start()
        started.append(vault)
        return vault

    yield into
    for vault in started:
        vault.stop()


def test_a_backup_taken_during_writes_holds_all_that_was_acknowledged(vault, tmp_path, restore):
    written, done, writer = [], threading.Event(), vault.agent("writer", None)

    def write():
        while not done.is_set():
            writer.remember(text := f"Build {len(written)} passed")
            written.append(text)

    thread = threading.Thread(target=write)
    thread.start()
    wait_for(lambda: len(written) > 20)
    acknowledged = set(written)
    try:
        made = vault.agent().do("backup", output_path=str(tmp_path / "copy"))
    finally:
        done.set()
        thread.join()
    assert b"passed" not in Path(made["path"]).read_bytes()
    assert vault.agent().do("status")["backup"]["latest"] == made
    assert vault.agent("other", "blog").do("status")["backup"]["latest"]["path"] == "copy"
    other = restore(RunningVault(tmp_path / "other"), made["path"])
    assert acknowledged <= set(other.agent().texts(limit=1000, budget_tokens=1_000_000))
    assert problems_in(other.services) == []


def test_an_agent_replaces_only_an_earlier_backup_and_only_when_it_asks(vault, tmp_path):
    coder, path, notes = vault.agent(), str(tmp_path / "copy"), tmp_path / "notes.backup"
    notes.write_text("mine")
    coder.do("backup", output_path=path)
    with pytest.raises(Conflict):
        coder.do("backup", output_path=path)
    coder.do("backup", output_path=path, overwrite=True)
    for other in (notes, vault.home.database):
        with pytest.raises(Denied):
            coder.do("backup", output_path=str(other), overwrite=True)
    assert notes.read_text() == "mine"


def test_a_backup_that_does_not_read_back_replaces_nothing(vault, tmp_path, monkeypatch):
    path = tmp_path / "kept" / "copy"
    vault.agent().do("backup", output_path=str(path))
    earlier = path.read_bytes()
    monkeypatch.setattr(taking, "encode", lambda *given: list(encode(*given))[:-1])
    with pytest.raises(Unavailable, match="cut short"):
        vault.agent().do("backup", output_path=str(path), overwrite=True)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [earlier]


def test_sessions_come_back_from_a_backup_and_an_erased_one_stays_out(vault, tmp_path, restore):
    kept, erased = capture(vault), capture(vault, "Rename the invoices table", source_id="s2")
    vault.reviewer().do("purge", ids=[erased.id])
    path = vault.agent().do("backup", output_path=str(tmp_path / "copy"))["path"]
    capture(vault, source_id="later")
    restore(vault, path)
    assert [each["id"] for each in found(vault.agent())] == [kept.id]
    assert capture(vault).outcome == "known"
    assert capture(vault, "Rename the invoices table", source_id="s2").outcome == "forgotten"
    assert problems_in(vault.services) == []


def test_a_restore_cut_short_at_any_rename_leaves_the_old_vault_or_the_new(vault, tmp_path, restore):
    vault.agent().remember("Before")
    path = vault.agent().do("backup", output_path=str(tmp_path / "copy"))["path"]
    outcomes = set()
    for allowed in range(30):
        vault.agent().remember("After")
        replica, left = vault.services.graph.log.replica, iter(range(allowed))

        def dying(move, left=left):
            def call(source, target):
                if next(left, None) is None:
                    raise KeyboardInterrupt
                return move(source, target)

            return call

        vault.stop()
        with pytest.MonkeyPatch.context() as patch, restoring.open_backup(Path(path)) as backup:
            patch.setattr(Path, "rename", dying(Path.rename))
            patch.setattr(Path, "replace", dying(Path.replace))
            try:
                key = vault.keyring.everyday
                done = restoring.restore(vault.home, backup, backup.header, key, print, replace=True)
            except KeyboardInterrupt:
                done = None
        vault.start()
        outcomes.add((*sorted(vault.agent().texts()), vault.services.graph.log.replica == replica))
        if done:
            break
    assert outcomes == {("After", "Before", True), ("Before", False)}
    assert (Path(done.replaced) / "vault.db").exists()


@covers("backup.folder", "backup.interval_hours", "backup.keep")
def test_the_schedule_keeps_the_last_few_of_its_own_and_tells_of_a_failure(vault, tmp_path):
    folder = tmp_path / "disk" / "backups"
    vault.set_policy(f"backup: {{folder: {folder}, interval_hours: 2, keep: 2}}")
    coder = vault.agent()

    def state():
        vault.services.background.wake("backing up")
        return coder.do("status")["backup"]

    assert "make or mount it" in wait_for(lambda: state()["failure"])
    assert "make or mount it" in coder.do("status")["problems"][0]
    folder.mkdir(parents=True)
    foreign = folder / "lockleaf-otherreplica-0001-20200101T000000Z.backup"
    foreign.touch()
    made = [wait_for(lambda: state()["latest"])["path"]]
    for hours in (2, -100, 2):
        vault.clock.advance(hours=hours)
        wait_for(lambda: state()["latest"]["path"] != made[-1])
        made.append(state()["latest"]["path"])
    assert state()["failure"] is None
    vault.clock.advance(hours=1)
    vault.restart()
    vault.engine.backups._step()
    assert set(map(str, folder.iterdir())) == {str(foreign), *made[-2:]}
    with pytest.raises(Invalid, match="whole path"):
        vault.reviewer().do("policy.set", text="backup: {folder: here}")


def test_a_migration_is_preceded_by_a_backup(vault, tmp_path, monkeypatch, restore):
    assert len(STEPS) == LATEST_FORMAT
    vault.agent("coder", None).remember("From the old format")
    with monkeypatch.context() as patch:
        patch.setattr(engine, "STEPS", [*STEPS, lambda db: db.execute("CREATE TABLE later (x)")])
        vault.restart()
    latest = vault.agent().do("status")["backup"]["latest"]
    assert latest["cause"] == "migration"
    assert restore(RunningVault(tmp_path / "other"), latest["path"]).agent().texts() == [
        "From the old format"
    ]


def pieces(database_format=1):
    manifest = BackupManifest(at=START, database_format=database_format, database_bytes=6)
    keyring, header = _keys()
    return list(encode(header, keyring.everyday, manifest, [b"one", b"two"]))


def read(data):
    return b"".join(BackupReader(io.BytesIO(data), Path("copy")).open(_keys()[0].everyday)[1])


def test_no_cut_swap_or_splice_of_a_backup_reads():
    own, other = pieces(), pieces()
    whole = b"".join(own)
    assert read(whole) == b"onetwo"
    for length in range(len(whole)):
        with pytest.raises((Invalid, Damaged)):
            read(whole[:length])
    for changed in ([*own[:2], own[3], own[2]], [*own[:3], other[3]], [*own, own[3]]):
        with pytest.raises(Damaged):
            read(b"".join(changed))


@given(st.integers(0, 1100), st.integers(0, 40), st.binary(max_size=40))
def test_any_other_bytes_are_refused_cleanly(place, removed, added):
    whole = b"".join(pieces())
    if (changed := whole[:place] + added + whole[place + removed :]) != whole:
        with pytest.raises(VaultError):
            read(changed)


def test_a_newer_format_of_the_file_or_of_its_database_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(file, "BACKUP_FORMAT", 2)
        newer = pieces()
    for data in (newer, pieces(LATEST_FORMAT + 1)):
        with pytest.raises(Unavailable, match="upgrade Lockleaf"):
            read(b"".join(data))


def test_a_findings_status_and_note_come_back_from_a_backup(vault, tmp_path, restore):
    ids = [vault.put_in_run("Weak hash").id]
    vault.agent().do("graph.triage", graph_id="review", ids=ids, status="accepted", note="A cache key")
    path = vault.agent().do("backup", output_path=str(tmp_path / "copy"))["path"]
    vault.agent().do("graph.triage", graph_id="review", ids=ids, status="open")
    [found] = restore(vault, path).agent().do("graph.find", graph_id="review", query={"id": ids[0]})["nodes"]
    assert (found["status"], found["metadata"]["triage_note"]) == ("accepted", "A cache key")
