"""What each client's session was given. The feed is its record."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from vault.graph.feed import Entry, Feed, Selection
from vault.graph.nodes import Nodes
from vault.model.feed import FeedKind
from vault.model.injections import Injection, Moment
from vault.storage.database import Database

_MOST_IN_MEMORY = 256
_READ_AT_ONCE = 200
_AFRESH = ("start", "restart", "compaction")


@dataclass
class Given:
    """What one agent, a session's own or a subagent, has in its context."""

    ids: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    """Those it has touched. They are not stored."""


class InjectionLog:
    """Answers from memory and writes later, so that a prompt waits for no writer."""

    def __init__(self, db: Database, nodes: Nodes, feed: Feed) -> None:
        self._db = db
        self._nodes = nodes
        self._feed = feed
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
            for entry in self._feed.of_session(session, subagent):
                _apply(entry.moment, self._feed.ids_in(entry.key), given)
        with self._lock:
            if len(self._given) >= _MOST_IN_MEMORY:
                self._given.popitem(last=False)
            return self._given.setdefault((session, subagent), given)

    def record(self, agent: str, injection: Injection, given: Given) -> bool:
        """False, with nothing recorded, if a hook that ran beside this one has just given the same."""
        with self._lock:
            if injection.moment in ("prompt", "file") and given.ids.intersection(injection.ids):
                return False
            _apply(injection.moment, injection.ids, given)
            self._db.defer(partial(self._write, agent, injection))
        return True

    def newest_first(self, now: datetime) -> Iterator[Injection]:
        """Inside a transaction."""
        before = None
        while entries := self._feed.newest(now, Selection(["briefed", "injected"]), _READ_AT_ONCE, before):
            for entry in entries:
                if entry.moment:
                    yield Injection.model_validate(entry._asdict() | {"ids": self._feed.ids_in(entry.key)})
            before = entries[-1].at.timestamp(), entries[-1].key

    def _write(self, agent: str, given: Injection) -> None:
        kind: FeedKind = "injected" if given.moment in ("prompt", "file") else "briefed"
        hook = given.client, given.session, given.subagent, given.moment
        keys = list(filter(None, map(self._nodes.key_of, given.ids)))
        self._feed.add(Entry(given.at, kind, agent, given.project, *hook), keys)


def _apply(moment: Moment | None, ids: Iterable[str], given: Given) -> None:
    if moment in _AFRESH:
        given.ids, given.files = set(), set()
    given.ids = given.ids | set(ids)
