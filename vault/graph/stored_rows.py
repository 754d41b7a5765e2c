"""The tables as they are stored, unparsed: `check` reads a frozen database, and `rekey` rewrites a copy."""

from collections.abc import Callable, Iterator

from vault.storage.changes import Kind
from vault.storage.database import Database, Row

# Each table whose bodies hold envelopes: its key, its node's id, and the rows that have one.
_SEALED_ROWS = {
    "nodes": ("key", "id", "sealed"),
    "changes": ("seq", "subject", "kind = 'node' AND json_extract(body, '$.envelope') IS NOT NULL"),
}


def unlogged_subjects(db: Database) -> list[tuple[Kind, str]]:
    """The nodes, edges and records of which the change log has nothing."""
    return db.rows(
        """SELECT kind, id FROM (SELECT 'node' AS kind, id FROM nodes UNION ALL SELECT 'edge', id FROM edges
               UNION ALL SELECT kind, id FROM records)
           WHERE NOT EXISTS (SELECT 1 FROM changes WHERE subject = id)"""
    )


def body_of(db: Database, kind: Kind, subject: str) -> str | None:
    """The JSON of a node or a record."""
    body: str | None = (
        db.value("SELECT body FROM nodes WHERE id = ?", (subject,))
        if kind == "node"
        else db.value("SELECT body FROM records WHERE kind = ? AND id = ?", (kind, subject))
    )
    return body


def facets(db: Database) -> Iterator[Row]:
    return db.stream("SELECT name, value, space, node FROM facets")


def orphaned_keys(db: Database, table: str, column: str) -> set[int]:
    """The keys in an index's table that no node has."""
    return set(db.column(f"SELECT {column} FROM {table} WHERE {column} NOT IN (SELECT key FROM nodes)"))


def replace_envelopes(db: Database, envelope_for: Callable[[str, str], str]) -> None:
    """Rewrites each envelope, in nodes and their changes. `envelope_for` takes a node's id and a body."""
    for table, (key, node_id, is_sealed) in _SEALED_ROWS.items():
        for row in db.column(f"SELECT {key} FROM {table} WHERE {is_sealed}"):
            [stored] = db.rows(f"SELECT {node_id}, body FROM {table} WHERE {key} = ?", (row,))
            db.execute(
                f"UPDATE {table} SET body = json_set(body, '$.envelope', ?) WHERE {key} = ?",
                (envelope_for(*stored), row),
            )
