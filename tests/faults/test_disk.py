"""A disk that takes no more bytes, and a folder that may not be written to."""

import os
import resource
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from app.admin import control
from tests.faults.support import assert_explained, needs_prlimit
from tests.support import LOCKLEAF, PASSPHRASE, make_project
from vault.errors import Unavailable

NOTE = "Builds use ninja"
# Modes bind root only once it has given up these capabilities.
_CAPABILITIES = "-dac_override,-dac_read_search,-fowner"
BOUND_BY_MODES = ["setpriv", f"--bounding-set={_CAPABILITIES}", f"--inh-caps={_CAPABILITIES}"]


@pytest.fixture
def lockleaf(tmp_path):
    """The real command as the reviewer. No file that it or its keeper writes may pass `room` bytes."""
    (tmp_path / "passphrase").write_text(PASSPHRASE)

    def run(*arguments, room=None, prefix=()):
        return subprocess.run(
            [*prefix, LOCKLEAF, *map(str, arguments), "--passphrase-file", tmp_path / "passphrase"],
            cwd=make_project(tmp_path, "shop"),
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=room and (lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


@pytest.fixture
def unprivileged():
    if os.geteuid():
        return []
    if not shutil.which("setpriv") or subprocess.run([*BOUND_BY_MODES, "true"]).returncode:
        pytest.skip("modes don't bind root, and setpriv can't drop its capabilities here")
    return BOUND_BY_MODES


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def assert_refused(done, *words):
    assert done.returncode == 1, done
    assert_explained(done.stderr, *words)


@needs_prlimit
def test_a_full_disk_refuses_writes_whole_and_serves_reads_until_there_is_room(keeper):
    agent = keeper.coder
    agent.remember(NOTE)
    keeper.wait_for_model()
    log = keeper.home.root / "vault.db-wal"
    for room in (log.stat().st_size + 30_000, 1):
        keeper.limit(resource.RLIMIT_FSIZE, room)
        with pytest.raises(Unavailable, match="not stored. Free some disk space"):
            agent.do("remember", items=[{"text": f"Otter {n} holds hands"} for n in range(200)])
        assert agent.texts("ninja otter") == [NOTE]
    with pytest.raises(Unavailable, match="space"):
        agent.do("backup", output_path=str(keeper.folder / "vault.backup"))
    assert not list(keeper.folder.glob("*vault.backup*"))
    keeper.limit(resource.RLIMIT_FSIZE, resource.RLIM_INFINITY)
    agent.remember("There is room again")
    keeper.limit(resource.RLIMIT_FSIZE, 1)
    keeper.restart()
    assert keeper.texts() == [NOTE, "There is room again"]
    keeper.assert_sound()


def test_a_vault_made_on_a_full_disk_leaves_nothing_in_the_way(lockleaf, machine):
    assert_refused(lockleaf("init", room=100), "space")
    assert not machine.home.has_vault()


def test_unlocking_on_a_full_disk_is_explained(keeper, lockleaf):
    keeper.coder.remember(NOTE)
    keeper.kill()
    assert_refused(lockleaf("unlock", room=100), "space")
    keeper.start()
    assert keeper.texts() == [NOTE]


def test_a_read_only_vault_is_explained_and_untouched(vault, lockleaf, unprivileged):
    vault.agent().remember(NOTE)
    vault.stop()
    with read_only(vault.home.root):
        assert_refused(lockleaf("unlock", prefix=unprivileged), "rights")
    vault.start()
    assert vault.agent().texts() == [NOTE]


def test_a_read_only_folder_for_backups_or_sync_is_explained(vault, lockleaf, unprivileged, tmp_path):
    vault.agent().remember(NOTE)
    vault.stop()
    (folder := tmp_path / "elsewhere").mkdir()
    try:
        assert lockleaf("unlock", prefix=unprivileged).returncode == 0
        with read_only(folder):
            assert_refused(lockleaf("backup", folder / "vault.backup"), str(folder), "rights")
            assert_refused(lockleaf("sync", folder), str(folder))
        assert not list(folder.iterdir())
        assert vault.agent().texts() == [NOTE]
    finally:
        control.stop_keeper(vault.home)
