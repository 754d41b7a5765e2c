"""Puts a restored vault in the place of the present one.

Renaming the staged folder to `home.restore_ready` is the commit. Whoever next reads the header finishes
what a kill left undone after that.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from vault.errors import Unavailable
from vault.files import make_private_folder, sync_folder
from vault.home import Home

_REPLACED = "replaced"


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def finish_restore(home: Home) -> None:
    if home.is_being_restored():
        try:
            with locked_folder(home.root):
                swap(home)
        except OSError as error:
            raise Unavailable(
                f"cannot finish restoring {home.root} ({error.strerror}); check its space and rights"
            ) from None


def swap(home: Home) -> Path | None:
    """With the vault's folder locked. Returns where the vault that was there has gone."""
    if home.restore_ready.exists():
        _move_aside(home, home.restore_ready / _REPLACED)
        home.restore_ready.rename(home.restore_placing)
        sync_folder(home.root)
    if not home.restore_placing.exists():
        return None
    aside = None
    for path in list(home.restore_placing.iterdir()):
        if path.name == _REPLACED:
            names = (home.root / f"{_REPLACED}-{number}" for number in count(1))
            aside = path.rename(next(name for name in names if not os.path.lexists(name)))
        else:
            path.replace(home.root / path.name)
    sync_folder(home.root)
    home.restore_placing.rmdir()
    return aside


def _move_aside(home: Home, aside: Path) -> None:
    own = [home.header, home.spare_header, home.invitation, home.derived, *home.rekey_files()]
    for path in (*own, *home.root.glob(f"{home.database.name}*")):
        if os.path.lexists(path):
            make_private_folder(aside)
            path.rename(aside / path.name)
            sync_folder(aside)
