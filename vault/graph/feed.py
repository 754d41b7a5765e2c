"""What was learned and told here, by the keys of nodes alone. It is outside the change log, and never synced.

A key is never given twice, so a purged node leaves nothing here by which its content could be guessed.
"""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from vault.model.event_bus import EventBus
from vault.model.events import Event, EventType
from vault.model.feed import KEPT, FeedKind
from vault.model.injections import Moment
from vault.storage.database import IN_LIST, Database, Row, as_list

_PAUSE_IN_A_BATCH = timedelta(minutes=1)
_MOST_BATCHES = 64
_COLUMNS = "at, kind, agent, project, client, session, subagent, moment"
_IS_CURRENT = "(at >= ? OR kind = 'muted')"


class Entry(NamedTuple):
    at: datetime
    kind: FeedKind
    agent: str | None
    """None is the person."""
    project: str | None
    client: str = ""
    session: str = ""
    subagent: str = ""
    moment: Moment | None = None
    """Set, like the three before it, if a hook gave the items."""
    key: int = 0
    size: int = 0


class Item(NamedTuple):
    place: int
    node: int
    replaced: int | None


class Selection(NamedTuple):
    kinds: Sequence[FeedKind] = ()
    agent: str | None = None
    by_person: bool = False
    projects: Sequence[str] | None = None
    space: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    nodes: Sequence[int] | None = None


class Feed:
    """Inside a transaction."""

    def __init__(self, db: Database, events: EventBus) -> None:
        self._db = db
        self._events = events
        self._batches: OrderedDict[Hashable, tuple[int, datetime]] = OrderedDict()

    def add(
        self, entry: Entry, nodes: Sequence[int], *, batch: Hashable = None, replaced: int | None = None
    ) -> None:
        """Entries of one `batch` that differ only in their time become one, unless it has paused."""
        db, alike = self._db, (batch, *entry[1:])
        key, last_at = self._batches.pop(alike, (0, entry.at))
        grow = "UPDATE feed SET size = size + ? WHERE key = ?"
        if key and abs(entry.at - last_at) <= _PAUSE_IN_A_BATCH:
            db.execute(grow, (len(nodes), key))
            first = db.value("SELECT ifnull(max(place) + 1, 0) FROM feed_items WHERE entry = ?", (key,))
        else:
            row = (entry.at.timestamp(), *entry[1:-2], len(nodes))
            key, first = db.execute(f"INSERT INTO feed ({_COLUMNS}, size) VALUES (?,?,?,?,?,?,?,?,?)", row), 0
        # The rest of a batch of memories has events of its own.
        if self._events.has_subscribers and (not first or entry.kind == "captured"):
            db.on_commit(partial(self._events.publish, Event(type=EventType.FEED_GREW, at=entry.at)))
        db.execute(
            "INSERT INTO feed_items SELECT ?, ? + key, value, ? FROM json_each(?)",
            (key, first, replaced, as_list(nodes)),
        )
        if batch is not None:
            self._batches[alike] = key, entry.at
            db.on_rollback(self._batches.clear)
            if len(self._batches) > _MOST_BATCHES:
                self._batches.popitem(last=False)

    def withdraw(self, kind: FeedKind, node: int, since: datetime | None = None) -> None:
        """Takes a node out of the entries of one kind: all of them, or those from a time on."""
        for entry, place in self._db.rows(
            """SELECT entry, place FROM feed_items CROSS JOIN feed ON key = entry
               WHERE node = ? AND kind = ? AND at >= ?""",
            (node, kind, since.timestamp() if since else 0),
        ):
            self._db.execute("DELETE FROM feed_items WHERE entry = ? AND place = ?", (entry, place))
            self._db.execute("UPDATE feed SET size = size - 1 WHERE key = ?", (entry,))

    def move(self, old: int, new: int) -> None:
        """For a node that another stands in for, as when it is sealed."""
        self._db.execute("UPDATE feed_items SET node = ? WHERE node = ?", (new, old))

    def prune(self, now: datetime, most: int) -> bool:
        """Deletes so many of the items or entries that are too old. False once there are none."""
        old = "SELECT key FROM feed WHERE at < ?1 AND (kind != 'muted' OR NOT size) ORDER BY at LIMIT ?2"
        bounds = (now - KEPT).timestamp(), most
        items = f"SELECT entry, place FROM feed_items WHERE entry IN ({old}) LIMIT ?2"
        if self._db.rows(items, bounds):
            self._db.execute(f"DELETE FROM feed_items WHERE (entry, place) IN ({items})", bounds)
        elif self._db.rows(old, bounds):
            self._db.execute(f"DELETE FROM feed WHERE key IN ({old})", bounds)
        else:
            return False
        return True

    def newest(
        self, now: datetime, among: Selection, limit: int, before: Sequence[float] | None = None
    ) -> list[Entry]:
        """`before` is the time and the key of the last entry of the page before."""
        in_space = "SELECT 1 FROM feed_items CROSS JOIN nodes n ON n.key = node WHERE entry = feed.key"
        conditions: dict[str, Sequence[object] | None] = {
            f"size AND {_IS_CURRENT}": [(now - KEPT).timestamp()],
            "(at, key) < (?, ?)": before,
            f"kind {IN_LIST}": [as_list(among.kinds)] if among.kinds else None,
            "agent IS ?": [None] if among.by_person else [among.agent] if among.agent else None,
            f"project {IN_LIST}": None if among.projects is None else [as_list(among.projects)],
            f"EXISTS ({in_space} AND n.space = ?)": [among.space] if among.space else None,
            "at >= ?": [among.since.timestamp()] if among.since else None,
            "at <= ?": [among.until.timestamp()] if among.until else None,
            f"key IN (SELECT entry FROM feed_items WHERE node {IN_LIST})": (
                None if among.nodes is None else [as_list(among.nodes)]
            ),
        }
        given = {condition: values for condition, values in conditions.items() if values is not None}
        return self._entries(
            f"{' AND '.join(given)} ORDER BY at DESC, key DESC LIMIT ?",
            [*(value for values in given.values() for value in values), limit],
        )

    def actors(self) -> list[Row]:
        """Each agent and project that have an entry together."""
        return self._db.rows("SELECT DISTINCT agent, project FROM feed WHERE size")

    def get(self, key: int) -> Entry | None:
        return next(iter(self._entries("key = ?", [key])), None)

    def of_session(self, session: str, subagent: str) -> list[Entry]:
        """What hooks gave, the oldest first."""
        return self._entries(
            "session = ? AND session != '' AND subagent = ? ORDER BY key", [session, subagent]
        )

    def items(self, entry: int, limit: int = -1, after: int = -1, among: str | None = None) -> list[Item]:
        """`among` is a list of nodes, from `as_list`."""
        rows = self._db.rows(
            f"""SELECT place, node, replaced FROM feed_items WHERE entry = ? AND place > ?
                {f"AND +node {IN_LIST}" if among else ""} ORDER BY place LIMIT ?""",
            (entry, after, *filter(None, [among]), limit),
        )
        return [Item(*row) for row in rows]

    def ids_in(self, entry: int) -> list[str]:
        """Of the nodes that are still here."""
        return self._db.column(
            "SELECT id FROM feed_items CROSS JOIN nodes ON key = node WHERE entry = ? ORDER BY place",
            (entry,),
        )

    def _entries(self, condition: str, values: Sequence[object]) -> list[Entry]:
        rows = self._db.rows(f"SELECT {_COLUMNS}, key, size FROM feed WHERE {condition}", tuple(values))
        return [_entry(row) for row in rows]


def _entry(row: Row) -> Entry:
    return Entry(datetime.fromtimestamp(row[0], UTC), *row[1:])
