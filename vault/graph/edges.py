"""The edges table. An edge may be shown only if both its ends pass the gate; only `Writer` changes it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from vault.model.graph import Edge
from vault.model.times import format_time
from vault.storage.appender import Appender
from vault.storage.database import IN_LIST, Database, Parameters, Row, as_list

Direction = Literal["outbound", "inbound", "both"]
Relation = tuple[int, int, str]
"""The keys of a source and a target, and a type."""

_RELATIONS_AT_ONCE = 500
_STORED = "id, space, source, target, type, strength, origin, valid_from, valid_to, removed"
_COLUMNS = {
    "key": "edge.key",
    "id": "edge.id",
    "space": "edge.space",
    "source_key": "edge.source",
    "target_key": "edge.target",
    "source": "(SELECT id FROM nodes WHERE key = edge.source)",
    "target": "(SELECT id FROM nodes WHERE key = edge.target)",
    "type": "edge.type",
    "strength": "edge.strength",
    "origin": "edge.origin",
    "valid_from": "edge.valid_from",
    "valid_to": "edge.valid_to",
    "removed": "edge.removed",
}
_SELECT = f"SELECT {', '.join(_COLUMNS.values())} FROM edges AS edge"
TOUCHING = {
    "outbound": "source IN (SELECT value FROM json_each(?1))",
    "inbound": "target IN (SELECT value FROM json_each(?1))",
}
TOUCHING["both"] = f"({TOUCHING['outbound']} OR {TOUCHING['inbound']})"


class Edges:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._rows = Appender(db, "edges", _STORED)
        self.watchers: list[Callable[[Edge], None]] = []
        """Called inside the transaction in which an edge is saved; a deleted one comes as `removed`."""

    def get(self, edge_id: str) -> Edge | None:
        """It may be a removed one."""
        return next(iter(self.where("id = ?", (edge_id,))), None)

    def key_of(self, edge_id: str) -> int | None:
        key: int | None = self._db.value("SELECT key FROM edges WHERE id = ?", (edge_id,))
        return key

    def to_names(self, key: int, except_origins: tuple[str, str]) -> list[tuple[bool, str, str]]:
        """A node's relations with named nodes: whether it is the source, the type, and the other's name."""
        return self._db.rows(
            """SELECT DISTINCT source = ?1, edges.type, json_extract(other.body, '$.text')
               FROM edges JOIN nodes AS other ON other.key = iif(source = ?1, target, source)
               WHERE (source = ?1 OR target = ?1) AND origin NOT IN (?2, ?3) AND other.name IS NOT NULL""",
            (key, *except_origins),
        )

    def touching(self, keys: Iterable[int], direction: Direction = "both", limit: int = -1) -> list[Edge]:
        """Oldest first. Ended edges are included, and removed ones are not."""
        condition = f"{TOUCHING[direction]} AND NOT removed ORDER BY key LIMIT ?2"
        return self.where(condition, (as_list(keys), limit))

    def between(self, source_key: int, target_key: int, edge_type: str) -> list[Edge]:
        """Every period of one relation, removed ones included, oldest first."""
        relation = (source_key, target_key, edge_type)
        return self.periods([relation])[relation]

    def periods(self, relations: Sequence[Relation]) -> defaultdict[Relation, list[Edge]]:
        """`between`, for each of these."""
        condition = """key IN (SELECT found.key FROM json_each(?) AS one CROSS JOIN edges AS found
            ON found.source = one.value ->> 0 AND found.target = one.value ->> 1
            AND found.type = one.value ->> 2) ORDER BY key"""
        distinct, found = list(dict.fromkeys(relations)), defaultdict(list)
        for start in range(0, len(distinct), _RELATIONS_AT_ONCE):
            for edge in self.where(condition, (json.dumps(distinct[start : start + _RELATIONS_AT_ONCE]),)):
                found[edge.source_key, edge.target_key, edge.type].append(edge)
        return found

    def where(self, condition: str, parameters: Parameters = ()) -> list[Edge]:
        """Takes SQL, so only this package may call it."""
        rows = self._db.rows(f"{_SELECT} WHERE {condition}", parameters)
        return [Edge.model_validate(dict(zip(_COLUMNS, row, strict=True))) for row in rows]

    def insert(self, edges: Sequence[Edge]) -> None:
        """Gives them their keys."""
        for edge, key in zip(edges, self._rows.insert([_row(edge) for edge in edges]), strict=True):
            vars(edge)["key"] = key
            self._announce(edge)

    def save(self, edge: Edge) -> None:
        """Gives a new edge its key."""
        if not edge.key:
            self.insert([edge])
            return
        self._db.execute(
            "REPLACE INTO edges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (edge.key, *_row(edge))
        )
        self._announce(edge)

    def delete_touching(self, key: int) -> list[Edge]:
        edges = self.where(TOUCHING["both"], (as_list([key]),))
        self._db.execute(f"DELETE FROM edges WHERE key {IN_LIST}", (as_list(edge.key for edge in edges),))
        for edge in edges:
            self._announce(edge.model_copy(update={"removed": True}))
        return edges

    def _announce(self, edge: Edge) -> None:
        for watcher in self.watchers:
            watcher(edge)


def _row(edge: Edge) -> Row:
    ends = (edge.id, edge.space, edge.source_key, edge.target_key, edge.type)
    start, end = (
        edge.valid_from and format_time(edge.valid_from),
        edge.valid_to and format_time(edge.valid_to),
    )
    return (*ends, edge.strength, edge.origin, start, end, int(edge.removed))
