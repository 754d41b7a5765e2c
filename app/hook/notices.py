"""Remembers, by an empty file, which sessions were told that Lockleaf is not answering."""

import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from vault.home import Home

_KEPT_SECONDS = 7 * 24 * 3600


def is_first_for(home: Home, session: str) -> bool:
    """False too if it can't be noted, since the line would then come at every prompt."""
    # A missing vault's folder is not ours to make.
    folder = home.run if home.run.is_dir() else Path(os.environ.get("TMPDIR") or "/tmp")
    prefix = f"lockleaf-told-{zlib.crc32(os.fsencode(home.root)):08x}-"
    try:
        (folder / f"{prefix}{zlib.crc32(session.encode()):08x}").touch(0o600, exist_ok=False)
    except OSError:
        return False
    with suppress(OSError):
        for mark in folder.glob(f"{prefix}*"):
            if mark.lstat().st_mtime < time.time() - _KEPT_SECONDS:
                mark.unlink()
    return True
