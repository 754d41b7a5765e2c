"""Writes a backup. It gets its name only once it is on disk and has been read back."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from glob import escape
from pathlib import Path

from vault.crypto.header_file import read_header
from vault.crypto.keys import EverydayKey
from vault.errors import Conflict, Damaged, Unavailable
from vault.files import flush_to_disk, sync_folder
from vault.home import Home
from vault.maintenance.backup.file import CHUNK_BYTES, BackupManifest, BackupReader, encode
from vault.maintenance.check.pages import page_problems, structure_problems
from vault.model.backup import Backup
from vault.storage.database import Database

PARTIAL = ".partial"
_COPY_PREFIX = ".lockleaf-copy-"


def take_backup(
    db: Database, home: Home, key: EverydayKey, path: Path, now: datetime, *, overwrite: bool = False
) -> Backup:
    """Writes and verifies one backup. Call it outside any transaction."""
    try:
        with db.frozen() as frozen:
            if page_problems(frozen) or structure_problems(frozen):
                raise Damaged(
                    "the vault is damaged, so no backup was made and the earlier ones were kept. "
                    "Run `lockleaf check`"
                )
            if frozen.is_one_file:
                return _write(db, frozen, home, key, path, now, overwrite)
            with _copy_beside(frozen, path) as copy, copy.frozen() as frozen_copy:
                return _write(copy, frozen_copy, home, key, path, now, overwrite)
    except OSError as error:
        raise Unavailable(
            f"cannot write the backup {path} ({error.strerror}); free some space there, mend the folder's "
            "rights or name another"
        ) from None


@contextmanager
def _copy_beside(frozen: Database, path: Path) -> Iterator[Database]:
    """The vault's own disk is full, so its file and its write-ahead log are joined on the backup's."""
    for left_by_a_kill in path.parent.glob(f"{_COPY_PREFIX}????????"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with (
        tempfile.TemporaryDirectory(prefix=_COPY_PREFIX, dir=path.parent) as folder,
        closing(frozen.copy_to(Path(folder, frozen.path.name))) as copy,
    ):
        yield copy


def _write(
    db: Database, frozen: Database, home: Home, key: EverydayKey, path: Path, now: datetime, overwrite: bool
) -> Backup:
    header = read_header(home)
    header.verified_public_keys(key)
    manifest = BackupManifest(
        at=now, database_format=frozen.value("PRAGMA user_version"), database_bytes=frozen.size_bytes()
    )
    prefix = f".{path.name[:56]}."
    for left_by_a_kill in path.parent.glob(f"{escape(prefix)}????????{PARTIAL}"):
        left_by_a_kill.unlink(missing_ok=True)
    descriptor, name = tempfile.mkstemp(PARTIAL, prefix, path.parent)
    partial = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(
                encode(header, key, manifest, db.file_chunks(manifest.database_bytes, CHUNK_BYTES))
            )
            file.flush()
            flush_to_disk(file.fileno())
            size = file.tell()
        _verify(partial, db, key, manifest)
        _give_name(partial, path, overwrite)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)
    return Backup(path=str(path), at=now, size_bytes=size)


def _verify(written: Path, db: Database, key: EverydayKey, manifest: BackupManifest) -> None:
    with written.open("rb") as file:
        if hasattr(os, "posix_fadvise"):
            # So that it is read from the disk, not from the system's cache.
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        chunks = BackupReader(file, written).open(key)[1]
        originals = db.file_chunks(manifest.database_bytes, CHUNK_BYTES)
        if any(chunk != original for chunk, original in zip(chunks, originals, strict=True)):
            raise Damaged("the backup differs from the vault, so it was not kept; run `lockleaf check`")


def _give_name(partial: Path, path: Path, overwrite: bool) -> None:
    if not overwrite:
        try:
            os.link(partial, path)
        except OSError:
            # A memory stick's file system has no links.
            if os.path.lexists(path):
                raise Conflict(f"{path} exists; name another file, or ask to overwrite it") from None
        else:
            return
    partial.replace(path)
