"""Notices losses that SQLite passes over: an emptied database, and a log damaged after a crash.

SQLite replays a log up to its first bad frame, and says nothing of the rest. The log's index (`-shm`, see
SQLite's "WAL-mode File Format") outlives the crash too, and knows how many frames had been committed.
"""

import struct
from pathlib import Path

from vault.crypto.keys import Key
from vault.errors import Damaged, VaultError
from vault.storage.database import Database

PROBLEM = "database"
LOST_WRITES = (
    "its write-ahead log was damaged or cut short after a crash, so the last changes before that crash are "
    "lost. Run `lockleaf check`; another replica or a backup may still have them"
)

# The header, its copy, and the count of frames that the database itself holds already.
_INDEX = struct.Struct("=48s48sI")
_COMMITTED = struct.Struct("=16xI")


def frames_to_replay(database: Path) -> int:
    """Call it before the database is opened, which rebuilds the index."""
    try:
        with Path(f"{database}-shm").open("rb") as index:
            header, copy, copied = _INDEX.unpack(index.read(_INDEX.size))
    except (FileNotFoundError, struct.error):
        return 0
    committed: int = _COMMITTED.unpack_from(header)[0]
    return committed if header == copy and committed > copied else 0


def open_database(path: Path, key: Key, opened_mark: Path) -> Database:
    """To SQLite a missing or emptied file is a new database, which would hide the loss."""
    is_new = not path.exists()
    if is_new and opened_mark.exists():
        raise Damaged(
            f"the database {path} is missing. Put it back, or a backup with `lockleaf restore`; to start "
            f"empty instead, delete {opened_mark}"
        )
    if not is_new and not path.stat().st_size:
        raise Damaged(
            f"the database {path} is damaged: it is empty. Put back a backup with `lockleaf restore`, or "
            "delete the file if this vault never held anything"
        )
    try:
        return Database(path, key)
    except VaultError:
        if is_new:
            path.unlink(missing_ok=True)
        raise


def has_lost_writes(db: Database, expected_frames: int) -> bool:
    return expected_frames > 0 and db.frames_in_log() < expected_frames
