"""The change log. A subject's state is its changes, merged in the order of (stamp, replica).

That order is the same on every replica, whatever order the changes arrived in.
"""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from vault.storage.appender import Appender
from vault.storage.database import IN_LIST, Database, Row, as_list

Kind = Literal["node", "edge", "space", "project", "decision", "policy", "clearance", "expiry"]
Action = Literal["add", "set", "raise", "lower", "purge"]
Fields = dict[str, Any]
ChangeId = tuple[int, str]
"""A stamp and a replica. It also orders changes."""

LOCAL = "local"
"""In place of a replica's name, on a change that never leaves this machine."""

_COUNTER_BITS = 16
_HIGHEST_STAMP = "highest_stamp"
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

    @property
    def id(self) -> ChangeId:
        return self.stamp, self.replica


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
    is_local: bool = False


class ChangeLog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._rows = Appender(db, "changes", f"{_COLUMNS}, warrant")
        self.replica: str = db.local("replica")
        latest = db.value("SELECT stamp FROM changes ORDER BY seq DESC LIMIT 1")
        self._stamp: int = max(latest or 0, db.local(_HIGHEST_STAMP) or 0)

    def batch(self) -> AbstractContextManager[None]:
        return self._rows.batch()

    def flush(self) -> None:
        """Call it before SQL elsewhere reads this transaction's changes."""
        self._rows.flush()

    def append(self, author: Author, kind: Kind, subject: str, action: Action, body: Fields) -> None:
        self.append_all(author, kind, action, [(subject, _json(body))])

    def append_all(
        self, author: Author, kind: Kind, action: Action, bodies: Sequence[tuple[str, str]]
    ) -> None:
        """One change for each subject and its body, which is JSON already."""
        at, warrant = author.at.timestamp(), author.warrant and self._keep(author.warrant)
        first = max(self._stamp + 1, round(at * 1000) << _COUNTER_BITS)
        self._stamp = first + len(bodies) - 1
        self._rows.append(
            *[
                (
                    stamp,
                    LOCAL if author.is_local else self.replica,
                    at,
                    author.agent,
                    kind,
                    subject,
                    action,
                    body,
                    warrant,
                )
                for stamp, (subject, body) in enumerate(bodies, first)
            ]
        )

    def receive(self, change: Change, warrant: Warrant | None) -> None:
        """Another replica's. Whatever is done here from now on comes after it, whichever clock is wrong."""
        self._stamp = max(self._stamp, change.stamp)
        self._db.set_local(_HIGHEST_STAMP, self._stamp)
        origin = (change.stamp, change.replica, change.at.timestamp(), change.agent)
        what = (change.kind, change.subject, change.action, _json(change.body))
        self._rows.append((*origin, *what, warrant and self._keep(warrant)))

    def of(self, subjects: list[str]) -> list[Change]:
        self.flush()
        rows = self._db.rows(
            f"SELECT {_COLUMNS} FROM changes WHERE subject {IN_LIST} ORDER BY stamp, replica",
            (as_list(subjects),),
        )
        return [_change(row) for row in rows]

    def last_seq(self) -> int:
        """The position of the newest change in this replica's log; 0 if it is empty."""
        self.flush()
        return self._db.value("SELECT max(seq) FROM changes") or 0

    def count_own(self, after: int) -> int:
        """How many changes this replica has made since that position."""
        self.flush()
        query = "SELECT count(*) FROM changes WHERE seq > ? AND replica = ?"
        return int(self._db.value(query, (after, self.replica)))

    def subjects_after(self, subject: str, limit: int) -> list[str]:
        query = "SELECT DISTINCT subject FROM changes WHERE subject > ? ORDER BY subject LIMIT ?"
        return self._db.column(query, (subject, limit))

    def rows_between(self, after: int, last: int, replica: str | None, limit: int) -> list[Row]:
        """One replica's changes or all, by position: seq, signature, statement, and a `Change`'s fields."""
        return self._db.rows(
            f"""SELECT seq, signature, statement, {_COLUMNS}
                FROM changes LEFT JOIN warrants ON warrants.key = warrant
                WHERE seq > ?1 AND seq <= ?2 AND (?3 IS NULL OR replica = ?3) AND replica != ?5
                ORDER BY seq LIMIT ?4""",
            (after, last, replica, limit, LOCAL),
        )

    def erase(self, subjects: list[str]) -> None:
        self.flush()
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


def _json(body: Fields) -> str:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))


def _change(row: Row) -> Change:
    stamp, replica, at, agent, kind, subject, action, body = row
    return Change(
        stamp, replica, datetime.fromtimestamp(at, UTC), agent, kind, subject, action, json.loads(body)
    )
