"""Flushing, with a stand-in for the call that only macOS has."""

import errno
import fcntl
import os
from pathlib import Path

import pytest

from vault import files
from vault.maintenance.sync.remote import Remote
from vault.model.sync import Destination

FULL_SYNC = 51


@pytest.fixture
def macos(monkeypatch):
    """Notes the inodes that each kind of flush gets. `refusal` is the errno of a full one."""

    class Flushes:
        full, plain, refusal = set(), set(), None

    def control(descriptor, command, *arguments, real=fcntl.fcntl):
        if command != FULL_SYNC:
            return real(descriptor, command, *arguments)
        if Flushes.refusal:
            raise OSError(Flushes.refusal, "refused")
        return Flushes.full.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", FULL_SYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: Flushes.plain.add(os.fstat(descriptor).st_ino))
    return Flushes


def test_headers_backups_and_segments_get_a_full_flush(macos, vault, tmp_path):
    backup = Path(vault.agent().do("backup", output_path=str(tmp_path / "one.backup"))["path"])
    Remote(Destination(url=str(tmp_path))).write("segment", b"data")
    for path in (vault.home.header, backup, tmp_path / "lockleaf-sync" / "segment"):
        assert {path.stat().st_ino, path.parent.stat().st_ino} <= macos.full
    assert not macos.plain


def test_only_a_file_system_without_full_flushes_gets_a_plain_one(macos, tmp_path):
    macos.refusal = errno.ENOTSUP
    files.write_atomically(tmp_path / "file", b"data")
    assert (tmp_path / "file").stat().st_ino in macos.plain
    macos.refusal = errno.EIO
    with pytest.raises(OSError, match="refused"):
        files.write_atomically(tmp_path / "file", b"other")
    assert (tmp_path / "file").read_bytes() == b"data"


def test_nothing_else_flushes_a_file():
    root = Path(files.__file__).parents[1]
    sources = [path for package in ("vault", "app") for path in (root / package).rglob("*.py")]
    assert [path.name for path in sources if "os.fsync" in path.read_text()] == ["files.py"]
