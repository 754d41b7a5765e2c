"""The vault's folder, its header and the disk under it."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from app.doctor.result import Result, ok, problem, warning
from vault.crypto.header_file import damaged_copies
from vault.home import Home

_SYNCED_NAME = re.compile(
    r"(dropbox|onedrive|google ?drive|my drive|icloud ?drive|nextcloud|owncloud|pcloud ?drive|megasync)"
    r"( ?[-(].*)?|mobile documents|cloudstorage",
    re.IGNORECASE,
)
_SYNC_MARKERS = (".stfolder", ".dropbox.cache")
_LEAST_FREE_BYTES = 20 * 2**20
_AMPLE_FREE_BYTES = 200 * 2**20


def rights(home: Home) -> Iterator[Result]:
    nearest = _nearest_existing(home.root)
    if not nearest.is_dir():
        yield problem(f"{nearest} is not a folder.", "Set LOCKLEAF_HOME to a folder.")
    elif nearest != home.root:
        if os.access(nearest, os.W_OK | os.X_OK):
            yield ok(f"{home.root} can be created")
        else:
            yield problem(f"{home.root} cannot be created.", "Set LOCKLEAF_HOME to a folder of your own.")
    else:
        yield from list(_wrong_rights(home)) or [ok(f"{home.root} is private")]


def _wrong_rights(home: Home) -> Iterator[Result]:
    for path in filter(os.path.exists, (home.root, home.run, home.header, home.spare_header, home.database)):
        stat, quoted = path.stat(), shlex.quote(str(path))
        mode = 0o700 if path.is_dir() else 0o600
        if stat.st_uid != os.geteuid():
            yield problem(f"{path} belongs to another user.", f"Run `sudo chown -R $USER {quoted}`.")
        elif stat.st_mode & mode != mode:
            yield problem(f"You cannot read and write {path}.", f"Run `chmod {mode:o} {quoted}`.")
        elif stat.st_mode & 0o077:
            yield warning(f"{path} is open to other users.", f"Run `chmod {mode:o} {quoted}`.")


def sync_service(home: Home) -> Iterator[Result]:
    for folder in (home.root, *home.root.parents):
        is_marked = any(os.path.lexists(folder / marker) for marker in _SYNC_MARKERS)
        if is_marked or _SYNCED_NAME.fullmatch(folder.name):
            yield warning(
                f"The vault is in {folder}, which a sync service seems to copy. That can damage a database.",
                "Run `lockleaf lock`, move the vault's folder out of it, and set LOCKLEAF_HOME to match.",
            )
            return
    yield ok("not in a sync service's folder")


def header(home: Home) -> Iterator[Result]:
    if not home.has_vault():
        yield problem(f"There is no vault in {home.root}.", "Run `lockleaf init`, or check LOCKLEAF_HOME.")
    elif damaged := damaged_copies(home):
        yield warning(
            f"{damaged[0].name} is damaged or missing, and its other copy is in use.",
            "Run `lockleaf lock`, then `lockleaf unlock`, which mends it.",
        )
    else:
        yield ok("both copies are intact")


def disk(home: Home) -> Iterator[Result]:
    free = shutil.disk_usage(_nearest_existing(home.root)).free
    # Compacting writes a second copy of the database.
    wanted = _AMPLE_FREE_BYTES + (home.database.stat().st_size if home.database.is_file() else 0)
    if free >= wanted:
        yield ok(f"{free / 2**30:,.1f} GB free")
    else:
        report = problem if free < _LEAST_FREE_BYTES else warning
        yield report(f"Only {free // 2**20:,} MB are free.", f"Make room for {wanted // 2**20:,} MB.")


def _nearest_existing(path: Path) -> Path:
    return next(filter(os.path.exists, (path, *path.parents)))
