"""The limit on the vault's size. It refuses new content, and never makes room by destroying any."""

import time
from contextlib import suppress
from pathlib import Path

from vault.errors import Limit
from vault.governance.policy.store import PolicyStore
from vault.home import Home
from vault.indexes.sessions import session_bytes
from vault.storage.database import Database

_MEGABYTE = 2**20
_MEASURE_EVERY_SECONDS = 1.0


class Quota:
    """Use it inside a transaction."""

    def __init__(self, db: Database, home: Home, policies: PolicyStore) -> None:
        self._db = db
        self._home = home
        self._policies = policies
        self._log = Path(f"{self._home.database}-wal")
        self._other_files = 0
        self._measured_at: float | None = None

    @property
    def limit(self) -> int:
        return int(self._policies.current.gc.max_size_mb * _MEGABYTE)

    def used(self) -> int:
        """The database's pages in use, this transaction's included, and the other files.

        Not counted: sessions, which have as much room again, the reserve, and upgrades' backups.
        """
        now, home, db = time.monotonic(), self._home, self._db
        if self._measured_at is None or now - self._measured_at > _MEASURE_EVERY_SECONDS:
            uncounted = (home.database, self._log, home.reserve)
            others = (
                path for path in home.root.rglob("*") if path not in uncounted and path.parent != home.backups
            )
            self._other_files, self._measured_at = sum(map(_size_of, others)), now
        return max(db.size_bytes() - db.free_bytes() + self._other_files - session_bytes(db), 0)

    def require_for_sessions(self) -> None:
        if session_bytes(self._db) > self.limit:
            raise Limit(
                f"sessions have filled their own {self._policies.current.gc.max_size_mb:g} MB, so no more of "
                "them is stored. A person can erase some with `lockleaf purge`, or raise gc.max_size_mb"
            )

    def require(self) -> None:
        used = self.used()
        if used > self.limit:
            raise Limit(
                f"the vault is full: gc.max_size_mb is {self._policies.current.gc.max_size_mb:g}, "
                "so this was not stored. A person can free room with `lockleaf purge`, or raise it with "
                "`lockleaf policy set`"
            )
        # The write-ahead log only repeats pages, so it is emptied instead of counted.
        if used + _size_of(self._log) > self.limit:
            self._db.scrub_on_commit()


def _size_of(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size if path.is_file() else 0
    return 0
