"""A pass over every node in short steps, made once for each version of some rules.

Its place is kept in the database, so a kill loses nothing.
"""

from collections.abc import Callable

from vault.storage.database import Database


class NodeScan:
    def __init__(self, db: Database, name: str) -> None:
        self._db = db
        self._name = f"walk:{name}"
        version, _, place = (db.local(self._name) or "").partition(":")
        self._version, self._place = version, int(place) if place else None

    def is_done(self, version: str) -> bool:
        return self._version == version and self._place is None

    def left(self, version: str) -> int:
        """How many nodes it has yet to visit. Inside a transaction."""
        if self.is_done(version):
            return 0
        last_key = self._place if self._version == version else 0
        return int(self._db.value("SELECT count(*) FROM nodes WHERE key > ?", (last_key,)))

    def step(self, version: str, count: int, visit: Callable[[list[int]], object]) -> bool:
        """Visits the next keys, in one transaction. True while there is more to do."""
        with self._db.transaction(durable=False):
            if self.is_done(version):
                return False
            last_key = self._place if self._version == version else 0
            keys = self._db.column(
                "SELECT key FROM nodes WHERE key > ? ORDER BY key LIMIT ?", (last_key, count)
            )
            visit(keys)
            place = keys[-1] if keys else None
            self._db.set_local(self._name, f"{version}:{place or ''}")
            self._db.on_commit(lambda: self._move_to(version, place))
        return place is not None

    def go_back_to(self, key: int) -> None:
        """Inside a transaction: that key, and those after it, are visited again."""
        if self._place is None or self._place >= key:
            self._db.set_local(self._name, f"{self._version}:{key - 1}")
            self._place = key - 1

    def _move_to(self, version: str, place: int | None) -> None:
        self._version, self._place = version, place
