"""The queries from which the indexes are built. They return bare columns, since they cover many nodes."""

from collections.abc import Iterable, Iterator

from vault.model.graph import FOLLOWS
from vault.storage.database import IN_LIST, Database, Row, as_list


def highest_key(db: Database) -> int:
    return db.value("SELECT max(key) FROM nodes") or 0


def node_keys(db: Database) -> Iterator[int]:
    return (key for (key,) in db.stream("SELECT key FROM nodes"))


def catalog_rows(db: Database) -> Iterator[Row]:
    return db.stream(
        """SELECT key, space, read_level, tier, author, hidden, recallable, type, at, superseded_at,
           expires_at, fate, importance, size, relevance, archived_at IS NOT NULL FROM nodes"""
    )


def corrections_of(db: Database, keys: Iterable[int]) -> list[tuple[int, str, str | None]]:
    """For each of these nodes that is superseded: its key, and its correction's id and `ttl_at`."""
    return db.rows(
        f"""SELECT old.key, old.body ->> 'superseded_by' AS correction,
            (SELECT body ->> 'ttl_at' FROM nodes WHERE id = old.body ->> 'superseded_by')
            FROM nodes AS old WHERE old.key {IN_LIST} AND correction NOTNULL""",
        (as_list(keys),),
    )


def without_vector(
    db: Database, space_ids: Iterable[str], model: str, least_importance: float = 0
) -> list[tuple[int, str, str, int]]:
    """The key, space, author and size of each."""
    return db.rows(
        f"""SELECT key, space, author, size FROM nodes WHERE recallable AND space {IN_LIST}
            AND NOT EXISTS (SELECT 1 FROM vectors WHERE node = key AND model = ?)
            AND importance >= ? ORDER BY key""",
        (as_list(space_ids), model, least_importance),
    )


def edge_types(db: Database) -> set[str]:
    return set(db.column("SELECT DISTINCT type FROM edges"))


def session_links(db: Database) -> Iterator[tuple[int, int]]:
    """The keys of each memory and of the one before it in its session, oldest first."""
    return db.stream(
        "SELECT source, target FROM edges WHERE type = ? AND NOT removed AND valid_to IS NULL ORDER BY key",
        (FOLLOWS,),
    )


def edges_from(
    db: Database, keys: Iterable[int]
) -> list[tuple[int, int, str, float, str | None, str | None]]:
    return db.rows(
        """SELECT source, target, edges.type, strength, valid_from, valid_to
           FROM json_each(?) AS here CROSS JOIN edges ON source = here.value WHERE NOT removed""",
        (as_list(keys),),
    )


def session_nodes(db: Database, space_ids: Iterable[str]) -> list[tuple[int, int, str | None]]:
    """The key of each node in these spaces of sessions, its session's key, and a part's first speaker."""
    return db.rows(
        f"""SELECT key, coalesce((SELECT key FROM nodes WHERE id = part.body ->> '$.derived_from[0]'), key),
            body ->> '$.turns[0][3]' FROM nodes AS part WHERE space {IN_LIST}""",
        (as_list(space_ids),),
    )


def erased_sessions(db: Database) -> list[tuple[str, float]]:
    """The id of each session that was erased and not readmitted, and when, the latest first."""
    return db.rows(
        """SELECT id, at FROM local JOIN tombstones ON id = substr(name, length('erased_turns:') + 1)
           WHERE name GLOB 'erased_turns:*' ORDER BY at DESC, id"""
    )
