"""A flipped bit and a truncation in each kind of file. Segments and backups are in tests/vault."""

import shutil

import pytest

from app.admin import on_demand, saved_key
from app.tui.settings import Settings
from tests.faults.support import assert_explained, each_damage, flip, truncate
from tests.support import PASSPHRASE, wait_for
from vault.crypto.header_file import open_keyring
from vault.crypto.keys import Passphrase
from vault.errors import Damaged, Locked, WrongPassphrase
from vault.maintenance.sync.key_files import open_newest
from vault.maintenance.sync.remote import Remote

NOTES = [f"Worker {number:02} reads from the queue" for number in range(30)]


def fill(vault):
    vault.agent().do("remember", items=[{"text": text} for text in NOTES])


@each_damage
@pytest.mark.parametrize("copy", ["header", "spare_header"])
def test_a_copy_of_the_header_is_mended_from_the_other(vault, copy, damage):
    file, notices = getattr(vault.home, copy), []
    whole = file.read_bytes()
    damage(file)
    assert open_keyring(vault.home, Passphrase(PASSPHRASE), notices.append).raw == vault.keyring.raw
    assert file.read_bytes() == whole and file.name in notices[0]


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.99])
def test_a_database_cut_short_is_reported(vault, share):
    """tests/vault/maintenance flips its pages."""
    fill(vault)
    vault.stop()
    truncate(vault.home.database, share)
    try:
        vault.start()
    except Damaged as error:
        assert_explained(error.message, "damaged", "backup")
    else:
        assert not vault.agent().do("check")["ok"]


@pytest.mark.parametrize(("damage", "share"), [(flip, 0), (flip, 0.9), (truncate, 0), (truncate, 0.9)])
def test_a_log_damaged_after_a_crash_is_reported(vault, tmp_path, damage, share):
    vault.agent().remember("From before")
    vault.restart()
    agent = vault.agent()
    for text in NOTES[:10]:
        agent.remember(text)
    # Between two transactions, a copy is what a crash would leave.
    with vault.services.db.transaction():
        crashed = {path: path.read_bytes() for path in vault.home.root.glob("vault.db*")}
    vault.stop()
    for path, data in crashed.items():
        path.write_bytes(data)
    damage(vault.home.root / "vault.db-wal", share)
    vault.start()
    agent = vault.agent()
    assert_explained(agent.do("status")["problems"][0], "write-ahead log", "lost", "lockleaf check")
    kept = sorted(agent.texts(limit=100))
    assert kept == ["From before", *NOTES[: len(kept) - 1]]
    assert vault.reviewer().do("check")["ok"]


def test_a_flipped_vector_snapshot_is_built_again(vault):
    """tests/vault/indexes cuts it short."""
    fill(vault)
    agent = vault.agent()
    agent.remember("Otters hold hands")
    wait_for(
        lambda: not agent.do("status")["unindexed"] and not vault.services.indexes.semantic.vectors.unlinked
    )
    vault.stop()
    flip(vault.home.vector_snapshot)
    vault.start()
    agent = vault.agent()
    assert wait_for(lambda: agent.texts("otter holding hands", modes=["semantic"]))[0] == "Otters hold hands"


def test_a_damaged_archive_imports_nothing(vault, cli, tmp_path):
    vault.agent().remember("Salaries are reviewed in May", level="sensitive")
    vault.clock.advance(days=40)
    whole, file = tmp_path / "whole.archive", tmp_path / "old.archive"
    cli.json("archive", "export", whole, *cli.as_reviewer)
    for damage in (flip, truncate):
        for share in (0.3, 0.95):
            damage(shutil.copy(whole, file), share)
            assert_explained(cli.error("import", file, "--context", "back", *cli.as_reviewer)["message"])
    assert "back" not in [space["name"] for space in vault.reviewer().do("spaces")["spaces"]]


@each_damage
def test_a_damaged_key_file_stops_a_join_until_its_replica_syncs(replicas, damage):
    laptop = replicas.add()
    (file,) = replicas.shared.rglob("keys/*.json")
    damage(file)
    with pytest.raises((Damaged, WrongPassphrase), match="damaged"):
        open_newest(Remote(replicas.destination), "the folder", Passphrase(PASSPHRASE))
    laptop.coder.remember(NOTES[0])
    laptop.sync()
    assert replicas.add().texts() == NOTES[:1]


@each_damage
def test_a_damaged_keychain_note_leaves_the_vault_locked_and_says_so(keychain, vault, damage):
    saved_key.remember(vault.home, vault.keyring.everyday, print)
    vault.stop()
    damage(vault.home.keychain_note, 0.1)
    with pytest.raises(Locked, match="unlock --remember"):
        on_demand.wake(vault.home)


def test_damaged_settings_leave_the_app_usable():
    Settings.load().remember("theme", Settings.load().theme)
    Settings.load().remember("lock_after_minutes", 30)
    file = Settings.load().file
    whole = file.read_bytes()
    for place in range(len(whole)):
        for damage in (flip, truncate):
            file.write_bytes(whole)
            damage(file, place / len(whole))
            settings = Settings.load()
            assert settings.theme in [palette.name for palette in settings.palettes]
            for problem in settings.problems:
                assert_explained(problem.message, file.name)
