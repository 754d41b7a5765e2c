"""Finishes or discards a rekey's copy. It is named after its keys, so the header alone says which.

Nothing here needs a key, and every step can be repeated. The caller holds the keeper's lock.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from vault.crypto.header import PublicKeys
from vault.crypto.header_file import mend_header, read_header
from vault.files import sync_folder
from vault.home import Home


def copy_path(home: Home, public: PublicKeys) -> Path:
    return home.rekeyed_database(public.verifying[:16].hex())


def journals_of(database: Path) -> list[Path]:
    return [database.with_name(f"{database.name}-{kind}") for kind in ("wal", "shm", "journal")]


def settle_keys(home: Home) -> None:
    """Finishes a change of keys that the header has adopted, and discards any other."""
    leftovers = home.rekey_files()
    if not leftovers:
        return
    copy = copy_path(home, read_header(home).public)
    if copy in leftovers:
        # Until now the old spare and the old database were a whole vault to fall back on.
        mend_header(home)
        for journal in journals_of(home.database):
            journal.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(home.derived)
        sync_folder(home.root)
        copy.replace(home.database)
    for path in leftovers:
        path.unlink(missing_ok=True)
    sync_folder(home.root)
