"""The nodes table. What it returns has not passed the gate, and only `Writer` changes it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from vault.graph.facets import run_graph_facets
from vault.graph.merge import json_of
from vault.graph.paths import FILE_NAME, PATH, path_facets
from vault.model.graph import Node
from vault.model.label import Label
from vault.model.skills import skill_name
from vault.model.vocabulary import Fate, Level, NodeType, State, Tier
from vault.storage.appender import Appender
from vault.storage.database import IN_LIST, Database, Parameters, Row, as_list

_WORDS_AT_ONCE = 1000
_SELECT = """SELECT body, key, used_at, fate, recorded, sole_user, relevance, warned_uptime, erasable_uptime,
    expires_at, archived_at, review_at FROM nodes"""
_SHARED = """id, space, type, name, read_level, sealed, tier, author, at, importance, size, hidden,
    recallable, superseded_at"""
_LOCAL = """used_at, expires_at, fate, archived_at, recorded, review_at, warned_uptime, erasable_uptime,
    sole_user, relevance"""
_STORED = f"{_SHARED}, body, {_LOCAL}"
_SPENT = """SELECT 1 FROM tombstones WHERE id = ?1
    UNION ALL SELECT 1 FROM changes WHERE subject = 'expiry:' || ?1 LIMIT 1"""


class StaleFact(NamedTuple):
    key: int
    used_at: float
    sole_user: str | None
    relevance: float
    label: Label


class Nodes:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._rows = Appender(db, "nodes", _STORED)
        self._facets = Appender(db, "facets", "name, value, space, node")

    def get(self, node_id: str) -> Node | None:
        return next(iter(self.where("id = ?", (node_id,))), None)

    def by_keys(self, keys: Iterable[int]) -> list[Node]:
        """In the order asked."""
        wanted = list(keys)
        found = {node.key: node for node in self.where(f"key {IN_LIST}", (as_list(wanted),))}
        return [found[key] for key in wanted if key in found]

    def by_ids(self, ids: Iterable[str]) -> list[Node]:
        return self.where(f"id {IN_LIST}", (as_list(ids),))

    def after(self, key: int, limit: int) -> list[Node]:
        """The next batch of a scan in the order of keys."""
        return self.where("key > ? ORDER BY key LIMIT ?", (key, limit))

    def key_of(self, node_id: str) -> int | None:
        key: int | None = self._db.value("SELECT key FROM nodes WHERE id = ?", (node_id,))
        return key

    def last_uses(self, node_ids: Iterable[str]) -> dict[str, float]:
        """When each of these that is here was last used, in seconds."""
        return dict(self._db.rows(f"SELECT id, used_at FROM nodes WHERE id {IN_LIST}", (as_list(node_ids),)))

    def last_uses_by_key(self, keys: Iterable[int]) -> list[tuple[int, str, float]]:
        return self._db.rows(f"SELECT key, id, used_at FROM nodes WHERE key {IN_LIST}", (as_list(keys),))

    def count_in(self, space_id: str) -> int:
        return int(self._db.value("SELECT count(*) FROM nodes WHERE space = ?", (space_id,)))

    def read_levels_in(self, space_id: str) -> list[Level]:
        query = "SELECT DISTINCT read_level FROM nodes WHERE space = ?"
        return list(map(Level, self._db.column(query, (space_id,))))

    def stale_facts(self, after: int, last: int, unused_since: float, now: float) -> list[StaleFact]:
        """Those in a range of keys that can still be recalled."""
        rows = self._db.rows(
            """SELECT key, used_at, sole_user, relevance, space, read_level, tier, author
               FROM nodes NOT INDEXED
               WHERE key > ? AND key <= ? AND used_at <= ? AND type = 'fact' AND NOT hidden
               AND (fate = 'dormant' OR expires_at IS NULL OR expires_at > ?) ORDER BY key""",
            (after, last, unused_since, now),
        )
        return [
            StaleFact(key, used_at, sole_user, relevance, Label(space, Level(level), Tier(tier), author))
            for key, used_at, sole_user, relevance, space, level, tier, author in rows
        ]

    def targets_of(self, key: int, edge_type: str) -> list[Node]:
        """The nodes that its edges of this type lead to, removed edges included."""
        return self.where("key IN (SELECT target FROM edges WHERE source = ? AND type = ?)", (key, edge_type))

    def merged_into(self, node: Node) -> list[Node]:
        return self.by_keys(self.keys_with("merged_into", node.id, [node.space]))

    def named(self, space_ids: Iterable[str], name: str) -> list[Node]:
        """Nodes other than facts with this name in any letter case, oldest first."""
        condition = f"name = ? AND space {IN_LIST} ORDER BY key"
        return self.where(condition, (name.casefold(), as_list(space_ids)))

    def sealed_in(self, space_ids: Iterable[str]) -> list[Node]:
        """Oldest first, with those that are forgotten or superseded."""
        keys = self.keys_with("sealed", "yes", space_ids)
        return self.by_keys(sorted(keys))

    def secrets_named(self, space_ids: Iterable[str], name: str) -> list[Node]:
        """Those of `sealed_in` that have this name."""
        condition = f"sealed AND space {IN_LIST} AND instr(body, ?) ORDER BY +key"
        return [node for node in self.where(condition, (as_list(space_ids), f'"{name}')) if node.name == name]

    def named_any(self, space_ids: Iterable[str], folded_names: Iterable[str]) -> list[Node]:
        condition = f"name {IN_LIST} AND +space {IN_LIST} AND NOT hidden ORDER BY +key"
        return self.where(condition, (as_list(folded_names), as_list(space_ids)))

    def names_ending(self, space_ids: Iterable[str], start: str, end: str) -> list[str]:
        """The folded names that start and end so, in any letter case. It reads the index alone."""
        query = """SELECT DISTINCT name FROM nodes INDEXED BY nodes_by_name
            WHERE name >= ?1 AND name < ?1 || char(0x10FFFF) AND substr(name, -length(?2)) = ?2
            AND space IN (SELECT value FROM json_each(?3))"""
        return self._db.column(query, (start.casefold(), end.casefold(), as_list(space_ids)))

    def keys_by_name(self, space_id: str, folded_names: list[str]) -> dict[str, list[int]]:
        """The keys of what `named` would give, for each name that it finds."""
        query = f"SELECT name, key FROM nodes INDEXED BY nodes_by_name WHERE name {IN_LIST} AND space = ?"
        names = list(set(folded_names))
        keys: dict[str, list[int]] = {}
        for start in range(0, len(names), _WORDS_AT_ONCE):
            rows = self._db.rows(query, (as_list(names[start : start + _WORDS_AT_ONCE]), space_id))
            for name, key in sorted(rows):
                keys.setdefault(name, []).append(key)
        return keys

    def known_words(self, words: list[str]) -> set[str]:
        """Those that are a node's id, or in any letter case its name, in any space."""
        select = """SELECT word.key FROM json_each(?) AS word
            WHERE EXISTS (SELECT 1 FROM nodes WHERE {} = word.value)"""
        known = set()
        for start in range(0, len(words), _WORDS_AT_ONCE):
            some = words[start : start + _WORDS_AT_ONCE]
            for column, values in (("id", some), ("name", [word.casefold() for word in some])):
                known |= {some[n] for n in self._db.column(select.format(column), (as_list(values),))}
        return known

    def keys_with(self, facet: str, value: str, space_ids: Iterable[str]) -> list[int]:
        return self._db.column(
            f"SELECT node FROM facets WHERE name = ? AND value = ? AND space {IN_LIST}",
            (facet, value.casefold(), as_list(space_ids)),
        )

    def derived_from(self, node_id: str) -> list[Node]:
        """The nodes derived from this one, in any space: a run may infer from a graph that it inherits."""
        keys = "SELECT node FROM facets WHERE name = 'derived_from' AND value = ?"
        return self.where(f"key IN ({keys})", (node_id.casefold(),))

    def sources_of(self, node: Node) -> list[Node]:
        return self.by_ids(node.derived_from)

    def forgotten(self, level: Level) -> list[Node]:
        return self.where("hidden AND read_level = ?", (level.value,))

    def latest_with(self, facet: str, value: str, space_id: str) -> Node | None:
        latest = "SELECT max(node) FROM facets WHERE name = ? AND value = ? AND space = ?"
        return next(iter(self.where(f"key = ({latest})", (facet, value.casefold(), space_id))), None)

    def where(self, condition: str, parameters: Parameters = ()) -> list[Node]:
        """Takes SQL, so only this package may call it."""
        return [_node(row) for row in self._db.rows(f"{_SELECT} WHERE {condition}", parameters)]

    def was_purged(self, node_id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM tombstones WHERE id = ?", (node_id,)))

    def id_was_used(self, node_id: str) -> bool:
        """Whether the id was purged here or expired on another replica, which would refuse it anew."""
        return bool(self._db.value(_SPENT, (node_id,)))

    def is_vacant(self, node_id: str) -> bool:
        """Whether no node has this id or has used it."""
        return not self.taken([node_id])

    def taken(self, node_ids: Iterable[str]) -> set[str]:
        """Those that a node has or has used."""
        query = """SELECT value FROM json_each(?) AS one
            WHERE EXISTS (SELECT 1 FROM nodes WHERE id = one.value)
            OR EXISTS (SELECT 1 FROM tombstones WHERE id = one.value)
            OR EXISTS (SELECT 1 FROM changes WHERE subject = 'expiry:' || one.value)"""
        return set(self._db.column(query, (as_list(node_ids),)))

    def columns_match_body(self, node_id: str) -> bool:
        """Whether the columns that queries use say what the body does."""
        if (node := self.get(node_id)) is None:
            return True
        stored = self._db.rows(f"SELECT {_SHARED} FROM nodes WHERE key = ?", (node.key,))
        return stored == [_shared_columns(node)]

    def insert(self, nodes: Sequence[Node], bodies: Sequence[str]) -> None:
        """Gives them their keys. A body is a node's `json_of`."""
        keys = self._rows.insert([_row(node, body) for node, body in zip(nodes, bodies, strict=True)])
        for node, key in zip(nodes, keys, strict=True):
            vars(node)["key"] = key
        self._facets.insert([facet for node in nodes for facet in set(facets_of(node))])

    def save(self, old: Node | None, node: Node) -> None:
        """Gives a new node its key."""
        if old is None:
            self.insert([node], [json_of(node)])
            return
        node.key = old.key
        self._db.execute(_update(_STORED), (*_row(node, json_of(node)), node.key))
        self._replace_facets(old, node)

    def save_local_fields(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self._db.execute(_update(_LOCAL), (*_local_columns(node), node.key))

    def delete(self, node: Node, now: datetime) -> None:
        self._replace_facets(node, None)
        self._db.execute("DELETE FROM nodes WHERE key = ?", (node.key,))
        self.add_tombstone(node.id, now)

    def add_tombstone(self, node_id: str, now: datetime) -> None:
        self._db.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?)", (node_id, now.timestamp()))

    def remove_tombstone(self, node_id: str) -> None:
        self._db.execute("DELETE FROM tombstones WHERE id = ?", (node_id,))

    def overwrite_body(self, node: Node) -> None:
        """For a repair: makes a damaged row readable again."""
        self._db.execute("UPDATE nodes SET body = ? WHERE id = ?", (json_of(node), node.id))

    def rebuild_facets(self, keys: list[int]) -> None:
        self._db.execute(f"DELETE FROM facets WHERE node {IN_LIST}", (as_list(keys),))
        self._facets.insert(list({facet for node in self.by_keys(keys) for facet in facets_of(node)}))

    def rebuild_path_facets(self) -> None:
        self._db.execute("DELETE FROM facets WHERE name IN (?, ?)", (PATH, FILE_NAME))
        rows: list[Row] = []
        for key in self._db.column("SELECT key FROM nodes WHERE NOT hidden"):
            # A damaged row must not keep the vault shut: `check` reports it.
            with suppress(ValueError):
                rows += [
                    (*each, n.space, key) for n in self.where("key = ?", (key,)) for each in path_facets(n)
                ]
        self._facets.insert(rows)

    def _replace_facets(self, old: Node | None, new: Node | None) -> None:
        before, after = set(facets_of(old)), set(facets_of(new))
        if stale := before - after:
            self._db.execute_many(
                "DELETE FROM facets WHERE name = ? AND value = ? AND space = ? AND node = ?", stale
            )
        self._facets.insert(list(after - before))


def seconds(moment: datetime | None) -> float | None:
    return None if moment is None else moment.timestamp()


def facets_of(node: Node | None) -> Iterator[Row]:
    """The values by which a node can be looked up, in any letter case."""
    if node is None:
        return
    facets = {
        "tag": node.tags,
        "about": node.about,
        "sealed": ["yes"] if node.sealed else [],
        "also_by": node.agents,
        "session": [] if node.slot else node.sessions,
        "import": [node.import_key] if node.import_key else [],
        "file": node.files,
        "derived_from": node.derived_from,
        "reflection": ["derived"] if node.is_consolidated else [],
        "skill": [skill_name(node.text)] if node.tier is Tier.PROCEDURAL else [],
        "merged_into": [node.merged_into] if node.merged_into else [],
        "rule": ["yes"] if node.is_rule else [],
        "muted": ["yes"] if node.muted else [],
        "kept": ["yes"] if node.pinned or node.kept_until else [],
    }
    if node.head:
        facets["source"] = [node.head.source_id]
        facets["given"] = node.head.given
        facets["parent"] = [node.head.parent] if node.head.parent else []
    if node.slot:
        facets["slot"] = [node.slot.address(node.slot.namespace, node.slot.key)]
        facets["slot_latest"] = [] if node.superseded_at else facets["slot"]
    for name, values in facets.items():
        for value in values:
            yield name, value.casefold(), node.space, node.key
    for name, value in (*run_graph_facets(node), *path_facets(node)):
        yield name, value, node.space, node.key


def _update(columns: str) -> str:
    return f"UPDATE nodes SET {columns.replace(',', ' = ?,')} = ? WHERE key = ?"


def _row(node: Node, body: str) -> Row:
    return (*_shared_columns(node), body, *_local_columns(node))


def _shared_columns(node: Node) -> Row:
    """In the order of `_SHARED`."""
    return (
        node.id,
        node.space,
        str(node.type),
        None if node.type is NodeType.FACT or node.slot else node.text.casefold(),
        str(node.read_level),
        int(node.sealed),
        str(node.tier),
        node.author,
        node.happened_at.timestamp(),
        node.importance,
        len(node.text),
        int(node.hidden),
        int(node.recallable),
        seconds(node.superseded_at),
    )


def _local_columns(node: Node) -> Row:
    """In the order of `_LOCAL`."""
    return (
        node.used_at.timestamp(),
        seconds(node.expires_at),
        str(node.fate),
        seconds(node.archived_at),
        str(node.recorded),
        seconds(node.review_at),
        node.warned_uptime,
        node.erasable_uptime,
        node.sole_user,
        node.relevance,
    )


def _node(row: Row) -> Node:
    body, key, used_at, fate, recorded, sole_user, relevance, warned, erasable, expires, archived, review = (
        row
    )
    node = Node.model_validate_json(body)
    # Straight into the fields: assigning each through pydantic would cost more than the parsing.
    vars(node).update(
        key=key,
        used_at=_moment(used_at),
        fate=Fate(fate),
        recorded=State(recorded),
        sole_user=sole_user,
        relevance=relevance,
        warned_uptime=warned,
        erasable_uptime=erasable,
        expires_at=_moment(expires),
        archived_at=_moment(archived),
        review_at=_moment(review),
    )
    return node


def _moment(timestamp: float | None) -> datetime | None:
    return None if timestamp is None else datetime.fromtimestamp(timestamp, UTC)
