"""What each client's session was given. It is this replica's own note, outside the change log."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from hashlib import sha256

from vault.model.injections import Injection
from vault.storage.database import Database

_PREFIX = "injected:"
_KEPT = timedelta(days=30)
_MOST_IN_MEMORY = 256
_AFRESH = ("start", "restart", "compaction")


@dataclass
class Given:
    """What one agent, a session's own or a subagent, has in its context."""

    ids: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    """Those it has touched. They are not stored."""


class InjectionLog:
    """Answers from memory and writes later, so that a prompt waits for no writer."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._given: OrderedDict[tuple[str, str], Given] = OrderedDict()

    def given(self, session: str, subagent: str) -> Given:
        if not session:
            return Given()
        with self._lock:
            if given := self._given.get((session, subagent)):
                self._given.move_to_end((session, subagent))
                return given
        given = Given()
        with self._db.reading():
            for injection in self._stored(_prefix_of(session)):
                if injection.subagent == subagent:
                    _apply(injection, given)
        with self._lock:
            if len(self._given) >= _MOST_IN_MEMORY:
                self._given.popitem(last=False)
            return self._given.setdefault((session, subagent), given)

    def record(self, injection: Injection, given: Given) -> bool:
        """False, with nothing recorded, if a hook that ran beside this one has just given the same."""
        with self._lock:
            if injection.moment in ("prompt", "file") and given.ids.intersection(injection.ids):
                return False
            _apply(injection, given)
            self._db.defer(partial(self._write, injection))
        return True

    def newest_first(self) -> Iterator[Injection]:
        """Inside a transaction."""
        return self._stored(_PREFIX, "DESC")

    def _stored(self, prefix: str, order: str = "ASC") -> Iterator[Injection]:
        query = (
            "SELECT value FROM local WHERE name BETWEEN ? AND ? "
            f"ORDER BY julianday(value ->> 'at') {order}, substr(name, -8) {order}"
        )
        return map(Injection.model_validate_json, self._db.column(query, (prefix, f"{prefix}~")))

    def _write(self, injection: Injection) -> None:
        prefix = _prefix_of(injection.session)
        last = self._db.value(
            "SELECT max(name) FROM local WHERE name BETWEEN ? AND ?", (prefix, f"{prefix}~")
        )
        self._db.set_local(f"{prefix}{int(last[-8:]) + 1 if last else 0:08}", injection.model_dump_json())
        if injection.moment == "start":
            self._db.execute(
                "DELETE FROM local WHERE name BETWEEN ? AND ? AND value ->> 'at' < ?",
                (_PREFIX, f"{_PREFIX}~", f"{injection.at - _KEPT:%Y-%m-%d}"),
            )


def _prefix_of(session: str) -> str:
    return f"{_PREFIX}{sha256(session.encode()).hexdigest()[:32]}:"


def _apply(injection: Injection, given: Given) -> None:
    if injection.moment in _AFRESH:
        given.ids, given.files = set(), set()
    given.ids = given.ids | set(injection.ids)
