"""A vault on a file system that is really full."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest

from app.admin import rekeying, restoring
from tests.faults.support import KeeperProcess
from tests.support import PASSPHRASE
from vault.crypto.header import Header
from vault.crypto.header_file import read_header
from vault.crypto.keys import Keyring, Passphrase
from vault.errors import Unavailable
from vault.operations.audit import AUDIT
from vault.operations.export import EXPORT_STORE
from vault.storage.reserve import RESERVE_BYTES

PRIVATE_MOUNT = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
MOUNT = 'mount -t tmpfs -o size=8m,mode=700 none "$0"'


def test_a_full_disk_keeps_nothing_in(tmp_path, model):
    (disk := tmp_path / "home").mkdir()
    if not shutil.which("unshare") or subprocess.run([*PRIVATE_MOUNT, MOUNT, disk]).returncode:
        pytest.skip("needs Linux's user namespaces, to mount a small file system")
    script = f'{MOUNT} && exec "$1" -m {__name__} "$2"'
    done = subprocess.run(
        [*PRIVATE_MOUNT, script, disk, sys.executable, tmp_path],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr


def fill(vault, but=0):
    with (vault.home.root / "filler").open("ab", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(2**16))
        file.truncate(file.tell() - but)


def write_until_full(vault):
    """Leaves more in the write-ahead log than the database has room for. Returns how many were stored."""
    fill(vault, but=2**20)
    agent, stored = vault.agent(), 0
    with suppress(Unavailable):
        while True:
            agent.remember(f"Otter {stored} holds hands", metadata={"notes": "paw " * 3000})
            stored += 1
    fill(vault)
    return stored


def fail_to_rekey(vault, words):
    new, before = Keyring.generate(), read_header(vault.home)
    header = Header.wrapping(new, Passphrase(PASSPHRASE), before.public.recovery)
    with pytest.raises(Unavailable, match=f"{words}.*changed no keys"):
        rekeying.move_to_keys(vault.home, vault.keyring, new, header, pytest.fail)
    assert read_header(vault.home) == before
    assert not vault.home.rekey_files()


def on_a_full_disk(vault):
    vault.start()
    secret = vault.agent().remember("The safe is behind the picture", level="secret", title="Safe")
    stored = write_until_full(vault) + 1
    for number in range(2):
        assert vault.agent(project=f"new-{number}").do("check")["ok"]
        fill(vault)
        vault.agent().do("backup", output_path=str(vault.folder / f"{number}.backup"))
        assert (vault.home.root / "vault.db-wal").stat().st_size
        fill(vault)
        vault.agent().do(EXPORT_STORE.name, output_path=str(file := vault.folder / f"{number}.json"))
        assert len(json.loads(file.read_text())["nodes"]) == stored
        fill(vault)
        assert vault.reviewer().read_secret(secret).text == "The safe is behind the picture"
        fail_to_rekey(vault, "no space for a copy")
    # As if the disk had filled up once the keeper was stopped: it must start again with no room.
    fill(vault)
    with patch.object(rekeying, "_require_room"):
        fail_to_rekey(vault, "space")
    assert vault.agent().do("status")["nodes"] == stored
    events = [entry["event"] for entry in vault.reviewer().do(AUDIT.name, limit=500)["entries"]]
    assert [events.count(event) for event in ("backed_up", "exported", "opened")] == [2, 2, 2]
    assert not list(vault.folder.glob(".lockleaf-copy-*"))
    vault.stop()
    (vault.home.root / "filler").unlink()
    with restoring.open_backup(vault.folder / "0.backup") as backup:
        key = vault.keyring.everyday
        restoring.restore(vault.home, backup, backup.header, key, pytest.fail, replace=True)
    assert vault.agent().do("status")["nodes"] == stored
    assert vault.agent().do("check")["ok"]
    assert vault.home.reserve.stat().st_size == RESERVE_BYTES


if __name__ == "__main__":
    keeper = KeeperProcess(Path(sys.argv[1]))
    try:
        on_a_full_disk(keeper)
    finally:
        keeper.stop()
