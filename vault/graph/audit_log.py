"""The audit log: a hash chain of entries that hold ids and reasons, never content."""

import json
from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256

from vault.crypto.keys import canonical
from vault.model.times import format_time
from vault.storage.database import Database, Row

COLUMNS = "seq, at, event, agent, memory, space, details"


def chained(previous_hash: bytes, row: Row) -> bytes:
    return sha256(previous_hash + canonical(row)).digest()


class AuditLog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.verified: tuple[int, bytes] | None = None
        """The number and hash of the last entry found sound since the unlock."""

    def append(
        self,
        at: datetime,
        event: str,
        agent: str,
        memory: str | None,
        space: str | None,
        details: Mapping[str, object],
    ) -> None:
        # Numbering goes on from the highest ever used, so entries cut off the end leave a gap.
        last_seq, last_hash = self._db.rows(
            """SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'audit'),
                      (SELECT hash FROM audit ORDER BY seq DESC LIMIT 1)"""
        )[0]
        text = json.dumps(details, ensure_ascii=False, separators=(",", ":"))
        row = ((last_seq or 0) + 1, format_time(at), event, agent, memory, space, text)
        self._db.execute(
            f"INSERT INTO audit ({COLUMNS}, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*row, chained(last_hash or b"", row)),
        )
