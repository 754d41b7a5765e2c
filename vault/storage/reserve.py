"""Disk space that is set aside, so that on a full disk a vault still opens and audits what is taken out."""

import os
import shutil
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from vault.home import Home
from vault.storage.database import Database

RESERVE_BYTES = 2**20
_BLOCK_BYTES = 4096

_turn = threading.Lock()
_borrowers: Counter[Path] = Counter()


@contextmanager
def room_to_open(home: Home) -> Iterator[None]:
    """Half of the reserve, since a checkpoint may take all that it finds."""
    with _lent(home.reserve, keep=0.5):
        yield


@contextmanager
def room_to_audit(home: Home, db: Database) -> Iterator[None]:
    with ExitStack() as cleanup:
        if _is_full(home.reserve):
            cleanup.enter_context(db.without_checkpoints())
        cleanup.enter_context(_lent(home.reserve, keep=0))
        yield


@contextmanager
def _lent(path: Path, keep: float) -> Iterator[None]:
    """On a full disk the reserve is free meanwhile. What is left is then taken back."""
    # A reserve that can't be kept must stop nothing: the write that needs it will tell of the disk.
    with _turn, suppress(OSError):
        _borrowers[path] += 1
        if _is_full(path):
            os.truncate(path, int(path.stat().st_size * keep))
    try:
        yield
    finally:
        with _turn, suppress(OSError):
            _borrowers[path] -= 1
            if not _borrowers[path]:
                _fill(path)


def _is_full(path: Path) -> bool:
    return path.exists() and shutil.disk_usage(path).free < RESERVE_BYTES


def _fill(path: Path) -> None:
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        while file.tell() < RESERVE_BYTES:
            # Zeros would take no room on a file system that compresses.
            file.write(os.urandom(_BLOCK_BYTES))
