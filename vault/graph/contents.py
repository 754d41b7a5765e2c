"""Queries for the nodes and edges of given stores or run graphs. Nothing returned has passed the gate."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from vault.graph.edges import Edges
from vault.graph.facets import Facet
from vault.model.graph import Edge
from vault.model.label import Label
from vault.model.vocabulary import Fate, Level, NodeType, Tier
from vault.storage.database import IN_LIST, Database, as_list

_LIVE_EDGES = "space IN (SELECT value FROM json_each(?1)) AND NOT removed AND (?2 IS NULL OR type = ?2)"


class NodeHeader(NamedTuple):
    """What is known of a node without parsing its body."""

    key: int
    type: NodeType
    label: Label
    fate: Fate
    expires_at: float | None
    is_archived: bool


class SpaceContents:
    def __init__(self, db: Database, edges: Edges) -> None:
        self._db = db
        self._edges = edges

    def keys(self, space_ids: Iterable[str], node_type: NodeType | None = None, after: int = 0) -> list[int]:
        """The keys of the nodes that are not hidden, oldest first."""
        query = f"SELECT key FROM nodes WHERE space {IN_LIST} AND hidden = 0 AND +key > ?"
        if node_type is None:
            return sorted(self._db.column(query, (as_list(space_ids), after)))
        return sorted(self._db.column(f"{query} AND type = ?", (as_list(space_ids), after, node_type.value)))

    def keys_with_hidden(self, space_id: str) -> list[int]:
        return sorted(self._db.column("SELECT key FROM nodes WHERE space = ?", (space_id,)))

    def keys_named(self, space_ids: Iterable[str], name: str) -> list[int]:
        query = f"SELECT key FROM nodes WHERE +space {IN_LIST} AND name = ?"
        return sorted(self._db.column(query, (as_list(space_ids), name.casefold())))

    def key_page(self, space_ids: Iterable[str], index: Facet | NodeType, after: int, size: int) -> list[int]:
        """The next keys, in order, of the nodes that have a facet or are of a type."""
        if isinstance(index, NodeType):
            query = "SELECT key FROM nodes WHERE space = ? AND type = ? AND hidden = 0 AND key > ?"
        else:
            query = "SELECT node FROM facets WHERE space = ? AND name = ? AND value = ? AND node > ?"
        values = (index.value,) if isinstance(index, NodeType) else index
        pages = (self._db.column(f"{query} ORDER BY 1 LIMIT ?", (s, *values, after, size)) for s in space_ids)
        return sorted(key for page in pages for key in page)[:size]

    def newest_keys(self, space_id: str, facet: Facet, also: Facet | None, limit: int) -> list[int]:
        """The keys of the newest nodes that have one facet, or two."""
        both = "AND EXISTS (SELECT 1 FROM facets WHERE (name, value, space, node) = (?5, ?6, ?3, f.node))"
        return self._db.column(
            f"""SELECT node FROM facets AS f WHERE name = ?1 AND value = ?2 AND space = ?3
                {both if also else ""} ORDER BY node DESC LIMIT ?4""",
            (*facet, space_id, limit, *(also or ())),
        )

    def facet_values(self, space_id: str, facet: str) -> dict[int, str]:
        """By key, for a facet of which a node has one value."""
        return dict(
            self._db.rows("SELECT node, value FROM facets WHERE name = ? AND space = ?", (facet, space_id))
        )

    def keys_saying(self, space_id: str, folded: str, facets: Iterable[str]) -> list[int]:
        """The keys of the findings that have this text in their label, or in one of these facets."""
        return self._db.column(
            """SELECT key FROM nodes WHERE space = ?1 AND type = 'finding' AND instr(name, ?2)
               UNION SELECT node FROM facets
               WHERE name IN (SELECT value FROM json_each(?3)) AND space = ?1 AND instr(facets.value, ?2)""",
            (space_id, folded, as_list(facets)),
        )

    def headers(self, space_id: str) -> Iterator[NodeHeader]:
        query = """SELECT key, type, read_level, tier, author, fate, expires_at, archived_at IS NOT NULL
            FROM nodes WHERE space = ? AND NOT hidden"""
        for key, kind, level, tier, author, fate, expires, archived in self._db.rows(query, (space_id,)):
            label = Label(space_id, Level(level), Tier(tier), author)
            yield NodeHeader(key, NodeType(kind), label, Fate(fate), expires, bool(archived))

    def count(self, space_id: str, table: Literal["nodes", "edges"]) -> int:
        gone = "hidden" if table == "nodes" else "removed"
        return int(
            self._db.value(f"SELECT count(*) FROM {table} WHERE space = ? AND NOT {gone}", (space_id,))
        )

    def edges(self, space_ids: Collection[str], edge_type: str | None = None) -> list[Edge]:
        """The edges that were not removed, ended ones included."""
        return self._edges.where(_LIVE_EDGES, (as_list(space_ids), edge_type))

    def edge_ends(self, space_ids: Collection[str], edge_type: str | None = None) -> list[tuple[int, ...]]:
        """Like `edges`, but only the keys of each one's source and target."""
        query = f"SELECT source, target FROM edges WHERE {_LIVE_EDGES}"
        return self._db.rows(query, (as_list(space_ids), edge_type))

    def edge_ids_with_removed(self, space_ids: Iterable[str]) -> list[str]:
        return self._db.column(f"SELECT id FROM edges WHERE space {IN_LIST}", (as_list(space_ids),))

    def edges_at(self, end: Literal["source", "target"], keys: Iterable[int], edge_type: str) -> list[Edge]:
        """The edges of one type that have one of these nodes at that end, and were not removed."""
        return self._edges.where(f"{end} {IN_LIST} AND type = ? AND NOT removed", (as_list(keys), edge_type))
