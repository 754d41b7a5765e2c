"""Makes a vault from a backup. Nothing that is there is touched until the whole backup has been verified."""

import fcntl
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from app.admin import control, saved_key
from vault.crypto.header import Header
from vault.crypto.header_file import write_header
from vault.crypto.keys import EverydayKey
from vault.errors import Conflict, Invalid, Unavailable
from vault.files import flush_to_disk, make_private_folder, sync_folder
from vault.home import Home
from vault.maintenance.backup.file import BackupReader
from vault.model.base import Model
from vault.swapping import finish_restore, locked_folder, swap


class Restored(Model):
    home: str
    backup_at: datetime
    replaced: str | None
    """The folder that holds the vault that was there before."""
    unlocked: bool = True


@contextmanager
def open_backup(path: Path) -> Iterator[BackupReader]:
    try:
        with path.open("rb") as file:
            yield BackupReader(file, path)
    except OSError as error:
        raise Invalid(f"cannot read the backup {path} ({error.strerror}); check its path") from None


def refuse_to_overwrite(home: Home, replace: bool) -> None:
    if home.has_vault() and not replace:
        raise Conflict(
            f"there is a vault in {home.root} already. Add --force to move it aside, or name an empty "
            "folder as LOCKLEAF_HOME"
        )


def restore(
    home: Home,
    backup: BackupReader,
    header: Header,
    key: EverydayKey,
    warn: saved_key.Warn,
    *,
    replace: bool,
) -> Restored:
    """Restores and unlocks the vault. `header` is the backup's, or one with a new passphrase."""
    manifest, chunks = backup.open(key)
    staged = Home(home.root / "restore.partial")
    try:
        make_private_folder(home.run)
        home.root.chmod(0o700)
        finish_restore(home)
        with locked_folder(home.root):
            refuse_to_overwrite(home, replace)
            try:
                _stage(staged, header, chunks)
                if home.has_vault():
                    control.lock(home, warn)
                with _no_keeper(home):
                    staged.root.rename(home.restore_ready)
                    sync_folder(home.root)
                    aside = swap(home)
            finally:
                shutil.rmtree(staged.root, ignore_errors=True)
    except OSError as error:
        raise Unavailable(
            f"cannot restore into {home.root} ({error.strerror}); check its space and rights"
        ) from None
    control.unlock(home, key, warn)
    return Restored(home=str(home.root), backup_at=manifest.at, replaced=str(aside) if aside else None)


def _stage(staged: Home, header: Header, chunks: Iterable[bytes]) -> None:
    shutil.rmtree(staged.root, ignore_errors=True)
    make_private_folder(staged.root)
    staged.database.touch(0o600)
    with staged.database.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        flush_to_disk(file.fileno())
    staged.restored_mark.touch(0o600)
    write_header(staged, header)


@contextmanager
def _no_keeper(home: Home) -> Iterator[None]:
    home.keeper_lock.touch(0o600)
    with home.keeper_lock.open("rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict("the vault was unlocked meanwhile, so nothing was restored; try again") from None
        yield
