"""Queries on the edges of stores. Nothing that they return has passed the gate."""

from collections.abc import Iterable, Iterator

from vault.graph.edges import TOUCHING, Direction, Edges
from vault.model.graph import ABOUT, AUTOMATIC, SUPERSEDES, Edge
from vault.storage.changes import ChangeLog
from vault.storage.database import IN_LIST, Database, Row, as_list

_KEYS_AT_ONCE = 1024
# By the log's clock, since keys differ between replicas.
_AS_DRAWN = "ORDER BY (SELECT min(stamp) FROM changes WHERE subject = edge.id), id"


class Relations:
    """Removed edges are left out and ended ones are not, unless a method says otherwise."""

    def __init__(self, db: Database, edges: Edges, log: ChangeLog) -> None:
        self._log = log
        self._db = db
        self._where = edges.where

    def by_keys(self, keys: Iterable[int]) -> list[Edge]:
        """The edges with these keys, removed or not, oldest first."""
        return self._where(f"key {IN_LIST} ORDER BY key", (as_list(keys),))

    def of_type(self, edge_type: str, touching: Iterable[int] | None = None) -> list[Edge]:
        if touching is None:
            return self._where("type = ? AND NOT removed", (edge_type,))
        keys = _either_end("both", "type = ?2", "UNION ALL")
        return self._where(f"NOT removed AND key IN ({keys})", (as_list(touching), edge_type))

    def of_origin(self, space_ids: Iterable[str], origin: str) -> list[Edge]:
        return self._where(f"space {IN_LIST} AND origin = ? AND NOT removed", (as_list(space_ids), origin))

    def from_to(self, source_keys: Iterable[int], target_keys: Iterable[int]) -> list[Edge]:
        condition = f"source {IN_LIST} AND +target {IN_LIST} AND NOT removed"
        return self._where(condition, (as_list(source_keys), as_list(target_keys)))

    def corrections(self, key: int, direction: Direction) -> list[Edge]:
        """The `supersedes` edges that corrections drew from or to a node, removed ones included."""
        condition = f"{TOUCHING[direction]} AND type = ?2 AND origin = ?3"
        return self._where(condition, (as_list([key]), SUPERSEDES, AUTOMATIC))

    def stated(self, space_ids: Iterable[str], touching: Iterable[int] | None = None) -> list[Edge]:
        """The edges that Lockleaf did not draw by itself, in the order drawn."""
        self._log.flush()
        place = "space" if touching is None else f"{TOUCHING['both']} AND +space"
        condition = f"{place} IN (SELECT value FROM json_each(?2)) AND origin != ?3 AND NOT removed"
        return self._where(
            f"{condition} {_AS_DRAWN}", (as_list(touching or ()), as_list(space_ids), AUTOMATIC)
        )

    def stated_labels(self, source_key: int) -> list[str]:
        """The types and origins that callers gave to a node's outbound edges, removed ones included."""
        select = "SELECT DISTINCT type, origin FROM edges WHERE source = ? AND origin != ?"
        return [label for row in self._db.rows(select, (source_key, AUTOMATIC)) for label in row]

    def automatic_targets(self, keys: Iterable[int]) -> list[int]:
        """Those of the nodes to which Lockleaf has ever drawn an edge by itself."""
        select = f"SELECT target FROM edges WHERE target {IN_LIST} AND origin = ?"
        return self._db.column(select, (as_list(keys), AUTOMATIC))

    def facts_about(self, entity_keys: Iterable[int]) -> list[Row]:
        """Pairs of a fact's key and its entity's, in the order drawn."""
        self._log.flush()
        select = f"SELECT source, target FROM edges AS edge WHERE target {IN_LIST} AND type = ?"
        return self._db.rows(f"{select} AND NOT removed {_AS_DRAWN}", (as_list(entity_keys), ABOUT))

    def subjects_of(self, fact_keys: Iterable[int]) -> list[int]:
        """The keys of the entities that the facts are about."""
        select = f"SELECT DISTINCT target FROM edges WHERE source {IN_LIST} AND type = ? AND NOT removed"
        return self._db.column(select, (as_list(fact_keys), ABOUT))

    def keys_touching(self, keys: Iterable[int], direction: Direction) -> list[int]:
        return self._db.column(_either_end(direction, "NOT removed", "UNION"), (as_list(keys),))

    def keys_in(self, space_ids: Iterable[str], after: int) -> Iterator[list[int]]:
        """The keys above `after` in ascending batches, each read when it is asked for."""
        spaces = as_list(space_ids)
        select = f"SELECT key FROM edges WHERE key > ? AND NOT removed AND +space {IN_LIST} ORDER BY key"
        while keys := self._db.column(f"{select} LIMIT ?", (after, spaces, _KEYS_AT_ONCE)):
            yield keys
            after = keys[-1]

    def hops(self, keys: list[int], types: Iterable[str], most: int) -> Iterator[list[Row]]:
        """Outbound, then inbound: rows of near key, far key, type, strength, valid_from and valid_to.

        At most `most` are read for one node and type, which spares reading a hub's thousands.
        """
        parameters = (as_list(keys), as_list(types), most)
        for near, far in (("source", "target"), ("target", "source")) if keys else ():
            select = f"""SELECT here.value, edge.{far}, edge.type, edge.strength, edge.valid_from,
                edge.valid_to
                FROM json_each(?1) AS here CROSS JOIN json_each(?2) AS kind CROSS JOIN edges AS edge
                WHERE edge.key IN (SELECT key FROM edges
                    WHERE {near} = here.value AND type = kind.value AND NOT removed LIMIT ?3)"""
            yield self._db.rows(select, parameters)


def _either_end(direction: Direction, condition: str, union: str) -> str:
    """A select of edge keys for each end, so that each uses its own index."""
    sides = (TOUCHING[way] for way in ("outbound", "inbound") if direction in (way, "both"))
    return f" {union} ".join(f"SELECT key FROM edges WHERE {side} AND {condition}" for side in sides)
