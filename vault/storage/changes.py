"""The change log. A subject's state is its changes, merged in the order of (stamp, replica).

That order is the same on every replica, whatever order the changes arrived in.
"""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from vault.storage.database import IN_LIST, Database, Row, as_list

Kind = Literal["node", "edge", "space", "project", "policy", "clearance"]
Action = Literal["add", "set", "purge"]
Fields = dict[str, Any]

_COUNTER_BITS = 16
_COLUMNS = "stamp, replica, at, agent, kind, subject, action, body"


@dataclass(frozen=True)
class Change:
    stamp: int
    """A hybrid logical clock: milliseconds, then a counter. It never goes back, though the time may."""
    replica: str
    at: datetime
    agent: str
    kind: Kind
    subject: str
    action: Action
    body: Fields


@dataclass
class Warrant:
    """The reviewer's signed order, kept with the changes that it caused."""

    statement: bytes
    signature: bytes


@dataclass(frozen=True)
class Author:
    agent: str
    at: datetime
    warrant: Warrant | None = None


class ChangeLog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.replica: str = db.local("replica")
        self._stamp: int = db.value("SELECT stamp FROM changes ORDER BY seq DESC LIMIT 1") or 0

    def append(self, author: Author, kind: Kind, subject: str, action: Action, body: Fields) -> Change:
        seconds = author.at.timestamp()
        self._stamp = max(self._stamp + 1, round(seconds * 1000) << _COUNTER_BITS)
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        warrant = self._keep(author.warrant) if author.warrant else None
        self._db.execute(
            f"INSERT INTO changes ({_COLUMNS}, warrant) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (self._stamp, self.replica, seconds, author.agent, kind, subject, action, text, warrant),
        )
        return Change(self._stamp, self.replica, author.at, author.agent, kind, subject, action, body)

    def of(self, subjects: list[str]) -> list[Change]:
        rows = self._db.rows(
            f"SELECT {_COLUMNS} FROM changes WHERE subject {IN_LIST} ORDER BY stamp, replica",
            (as_list(subjects),),
        )
        return [_change(row) for row in rows]

    def erase(self, subjects: list[str]) -> None:
        erased = f"DELETE FROM changes WHERE subject {IN_LIST} RETURNING warrant"
        for warrant in set(self._db.column(erased, (as_list(subjects),))) - {None}:
            self._db.execute(
                """DELETE FROM warrants WHERE key = ?1
                   AND NOT EXISTS (SELECT 1 FROM changes WHERE warrant = ?1)""",
                (warrant,),
            )

    def _keep(self, warrant: Warrant) -> int:
        latest = self._db.rows("SELECT key, signature FROM warrants ORDER BY key DESC LIMIT 1")
        if latest and latest[0][1] == warrant.signature:
            return int(latest[0][0])
        return self._db.execute(
            "INSERT INTO warrants VALUES (NULL, ?, ?)", (warrant.statement, warrant.signature)
        )


def _change(row: Row) -> Change:
    stamp, replica, at, agent, kind, subject, action, body = row
    return Change(
        stamp, replica, datetime.fromtimestamp(at, UTC), agent, kind, subject, action, json.loads(body)
    )
