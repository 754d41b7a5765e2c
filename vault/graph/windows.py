"""Bounded reads of edges and names, which cost no more in a larger vault. Nothing has passed the gate."""

from datetime import UTC, datetime
from typing import NamedTuple

from vault.model.times import parse_time
from vault.model.vocabulary import NodeType
from vault.storage.database import Database

WINDOW = 250
_SAMPLE = 400
_NAMES = 1000
_TOP = 2**62
_LAST_CHARACTER = "\U0010ffff"
_ENDS = {True: ("source", "target"), False: ("target", "source")}

EdgePosition = tuple[str, int, int]
"""An edge's place in the index: its type, the key of its far end, and its own key."""


class AdjacentEdge(NamedTuple):
    type: str
    far: int
    key: int
    valid_from: datetime | None
    valid_to: datetime | None

    @property
    def position(self) -> EdgePosition:
        return self.type, self.far, self.key


class EdgeWindow(NamedTuple):
    type: str
    edges: list[AdjacentEdge]
    stopped_at: EdgePosition | None
    """Where the next window begins, if the index has more."""


class Windows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def edge_types(self, key: int, outgoing: bool) -> list[str]:
        """The types of the edges on one side of a node, at one step in the index for each."""
        query = f"SELECT min(type) FROM edges WHERE {_ENDS[outgoing][0]} = ? AND type > ?"
        found = [""]
        while following := self._db.value(query, (key, found[-1])):
            found.append(following)
        return found[1:]

    def edges(
        self,
        key: int,
        outgoing: bool,
        edge_type: str,
        after: EdgePosition | None,
        now: datetime,
        in_run: bool,
    ) -> EdgeWindow:
        """The next edges of one type on one side of a node, those to the newest nodes first.

        In a run graph, an undated edge counts from when the node at its far end was reported.
        """
        near, far = _ENDS[outgoing]
        last_far, last_key = after[1:] if after and after[0] == edge_type else (_TOP, _TOP)
        rows = self._db.rows(
            f"""SELECT edge.{far}, edge.key, valid_from, valid_to, node.at,
                removed OR hidden OR (fate = 'deleted' AND expires_at <= ?5)
            FROM edges AS edge CROSS JOIN nodes AS node ON node.key = edge.{far}
            WHERE {near} = ?1 AND edge.type = ?2 AND {far} <= ?3 AND ({far} < ?3 OR edge.key < ?4)
            ORDER BY {far} DESC, edge.key DESC LIMIT {WINDOW + 1}""",
            (key, edge_type, last_far, last_key, now.timestamp()),
        )
        edges = []
        for far_key, edge_key, start, end, reported, is_gone in rows[:WINDOW]:
            if not is_gone:
                undated = datetime.fromtimestamp(reported, UTC) if in_run else None
                period = parse_time(start) if start else undated, parse_time(end) if end else None
                edges.append(AdjacentEdge(edge_type, far_key, edge_key, *period))
        last = rows[WINDOW - 1] if len(rows) > WINDOW else None
        return EdgeWindow(edge_type, edges, (edge_type, last[0], last[1]) if last else None)

    def sample_of_ends(self, space: str | None) -> list[int]:
        """The keys at both ends of a sample of edges, in one space or in any."""
        order = "WHERE space = ? ORDER BY origin DESC, key DESC" if space else "ORDER BY key DESC"
        query = f"SELECT source, target, removed FROM edges {order} LIMIT {_SAMPLE}"
        rows = self._db.rows(query, (space,) if space else ())
        return [key for *ends, removed in rows if not removed for key in ends]

    def sample_of_nodes(self, space: str | None) -> list[int]:
        rest = "AND space = ?" if space else "ORDER BY key DESC"
        query = f"SELECT key FROM nodes WHERE NOT hidden {rest} LIMIT {_SAMPLE}"
        return self._db.column(query, (space,) if space else ())

    def names_starting(self, folded: str, space: str | None) -> list[int]:
        query = "SELECT key, space FROM nodes WHERE name >= ? AND name < ? ORDER BY name"
        return self._first_in(space, query, folded, folded + _LAST_CHARACTER)

    def names_holding(self, words: list[str], space: str | None) -> list[int]:
        """The keys of names with all these words. No index finds those, so only some names are looked at."""
        select = "SELECT key, name FROM nodes WHERE"
        if space is None:
            rows = self._db.rows(f"{select} name > '' ORDER BY name LIMIT {_NAMES * 5}")
        else:
            query = f"{select} space = ? AND type = ? AND hidden = 0 ORDER BY key DESC LIMIT {_NAMES}"
            named = [kind.value for kind in NodeType if kind is not NodeType.FACT]
            rows = [row for kind in named for row in self._db.rows(query, (space, kind))]
        return [key for key, name in rows if name and all(word in name for word in words)]

    def newest_with_terms(self, terms: list[str], space: str | None) -> list[int]:
        query = """SELECT key, space FROM node_terms CROSS JOIN nodes ON key = node_terms.rowid
            WHERE node_terms MATCH ? ORDER BY node_terms.rowid DESC"""
        # A term holds no quote, so none of the text can become syntax.
        return self._first_in(space, query, " ".join(f'"{term}"' for term in terms))

    def _first_in(self, space: str | None, query: str, *parameters: str) -> list[int]:
        rows = self._db.rows(f"{query} LIMIT {_NAMES}", parameters)
        return [key for key, home in rows if space in (None, home)]
