"""The sessions that ran with `LOCKLEAF_OFF`, which are never captured.

Each is an empty file, so that a hook can leave its session out while the vault is locked.
"""

from hashlib import sha256
from pathlib import Path

from vault.home import Home


def leave_out(home: Home, session_id: str) -> None:
    """`session_id` is the client's own. It needs no keeper."""
    if home.has_vault():
        home.left_out.mkdir(mode=0o700, exist_ok=True)
        _mark(home, session_id).touch(0o600)


def is_left_out(home: Home, session_id: str) -> bool:
    return _mark(home, session_id).exists()


def _mark(home: Home, session_id: str) -> Path:
    return home.left_out / sha256(session_id.encode(errors="replace")).hexdigest()[:32]
