"""The queries that build and walk indexes. They return bare columns, since they cover many nodes."""

from collections.abc import Iterable, Iterator
from typing import cast

from vault.graph.paths import FILE_NAME, PATH, Role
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


class Paths:
    """The index of the files that nodes concern. Nothing here has passed the gate."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def between(self, first: str, end: str, words: Iterable[str] = (), skip: int = 0) -> Iterator[str]:
        """The paths from `first` to before `end`, in order, at one step in the index for each.

        Past its first `skip` characters, each holds all the words. Only ASCII letters match in any case.
        """
        words = list(words)
        holds = " AND instr(lower(substr(value, ?4, instr(value, char(9)) - ?4)), lower(?{}))"
        query = "SELECT value FROM facets WHERE name = ?1 AND value >= ?2 AND value < ?3 AND ?4"
        query += "".join(holds.format(5 + n) for n in range(len(words))) + " ORDER BY value LIMIT 1"
        while value := self._db.value(query, (PATH, first, end, skip + 1, *words)):
            path = value.partition("\t")[0]
            yield path
            first = f"{path}\n"

    def uses(self, path: str) -> Iterator[tuple[Role, str]]:
        """Each role that nodes have for this path, with each space that holds such nodes."""
        next_value = "SELECT min(value) FROM facets WHERE name = ? AND value > ? AND value < ?"
        next_space = "SELECT min(space) FROM facets WHERE name = ? AND value = ? AND space > ?"
        value = f"{path}\t"
        while value := self._db.value(next_value, (PATH, value, f"{path}\n")):
            space = ""
            while space := self._db.value(next_space, (PATH, value, space)):
                yield cast(Role, value.partition("\t")[2]), space

    def keys(self, path: str, role: Role, space_id: str, most: int = -1) -> list[int]:
        """Newest first."""
        query = (
            "SELECT node FROM facets WHERE name = ? AND value = ? AND space = ? ORDER BY node DESC LIMIT ?"
        )
        return self._db.column(query, (PATH, f"{path}\t{role}", space_id, most))

    def keys_naming(self, file_name: str, space_ids: Iterable[str]) -> list[int]:
        query = f"SELECT node FROM facets WHERE name = ? AND value = ? AND space {IN_LIST}"
        return self._db.column(query, (FILE_NAME, file_name, as_list(space_ids)))

    def spaces_with_imports(self) -> list[str]:
        """Those that hold a memory from an imported file."""
        next_file = "SELECT min(value) FROM facets WHERE name = 'file' AND value > ?"
        next_space = "SELECT min(space) FROM facets WHERE name = 'file' AND value = ? AND space > ?"
        spaces, value = set(), ""
        while value := self._db.value(next_file, (value,)):
            space = ""
            while space := self._db.value(next_space, (value, space)):
                spaces.add(space)
        return sorted(spaces)
