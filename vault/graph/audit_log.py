"""The audit log: a hash chain of entries that hold ids and reasons, never content."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import datetime
from functools import lru_cache
from hashlib import sha256

from pydantic_core import to_json

from vault.crypto.keys import canonical
from vault.model.times import format_time
from vault.storage.appender import Appender
from vault.storage.database import Database, Row

COLUMNS = "seq, at, event, agent, memory, space, details"
_format_time = lru_cache(maxsize=1)(format_time)


def chained(previous_hash: bytes, row: Row) -> bytes:
    return sha256(previous_hash + canonical(row)).digest()


class AuditLog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._rows = Appender(db, "audit", f"{COLUMNS}, hash")
        self.verified: tuple[int, bytes] | None = None
        """The number and hash of the last entry found sound since the unlock."""

    def batch(self) -> AbstractContextManager[None]:
        return self._rows.batch()

    def append(
        self,
        at: datetime,
        event: str,
        agent: str,
        memory: str | None,
        space: str | None,
        details: Mapping[str, object],
    ) -> None:
        last_seq, last_hash = self._end()
        row = (last_seq + 1, _format_time(at), event, agent, memory, space, to_json(details).decode())
        self._rows.append((*row, chained(last_hash, row)))

    def _end(self) -> tuple[int, bytes]:
        if last := self._rows.last:
            return last[0], last[-1]
        # Numbering goes on from the highest ever used, so entries cut off the end leave a gap.
        seq, last_hash = self._db.rows(
            """SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'audit'),
                      (SELECT hash FROM audit ORDER BY seq DESC LIMIT 1)"""
        )[0]
        return seq or 0, last_hash or b""
