"""Queries on the nodes of stores. Nothing that they return has passed the gate."""

from collections.abc import Iterable
from datetime import datetime

from vault.graph.nodes import Nodes
from vault.model.graph import Node
from vault.model.label import Label
from vault.model.vocabulary import Level, Tier
from vault.storage.changes import ChangeLog
from vault.storage.database import IN_LIST, Database, Parameters, Row, as_list

_LONGEST_PATTERN = 200


class Stores:
    def __init__(self, db: Database, nodes: Nodes, log: ChangeLog) -> None:
        self._log = log
        self._db = db
        self._nodes = nodes

    def entities(self, space_ids: Iterable[str]) -> list[Node]:
        return self._nodes.where(f"space {IN_LIST} AND type = 'entity' AND hidden = 0", (as_list(space_ids),))

    def latest_shared_values(self, space_ids: Iterable[str]) -> list[Node]:
        keys = f"SELECT node FROM facets WHERE name = 'slot_latest' AND space {IN_LIST}"
        return self._nodes.where(f"key IN ({keys})", (as_list(space_ids),))

    def keys_named_like(self, glob: str) -> list[int]:
        """The nodes of any space whose folded name matches."""
        select = "SELECT key FROM nodes INDEXED BY nodes_by_name WHERE name IS NOT NULL AND name GLOB ?"
        return self._db.column(select, (glob,))

    def containing(self, space_ids: Iterable[str], needle: str, default_kind: str) -> list[Node]:
        """The nodes with a lower-case needle in their text or kind. SQL sifts first, to spare parsing."""
        pattern = "".join(map(_in_like, needle[:_LONGEST_PATTERN])).strip("_%")
        rows = self._db.rows(
            f"""SELECT key, body ->> '$.text', iif(recallable, body ->> '$.kind', ?) FROM nodes
                WHERE +space {IN_LIST} AND NOT hidden AND (body LIKE ? OR NOT recallable)""",
            (default_kind, as_list(space_ids), f"%{pattern}%"),
        )
        return self._nodes.by_keys(
            key for key, text, kind in rows if needle in text.lower() or (kind and needle in kind.lower())
        )

    def when_stored(self, node_ids: Iterable[str]) -> dict[str, int]:
        """The log's stamp for each entity. Its key is no guide: a name may be mentioned long before."""
        self._log.flush()
        select = f"""SELECT subject, coalesce(min(iif(body ->> '$.kind' IS NULL, NULL, stamp)), min(stamp))
            FROM changes WHERE subject {IN_LIST} AND action = 'add' GROUP BY subject"""
        return dict(self._db.rows(select, (as_list(node_ids),)))

    def skill_records(self, keys: Iterable[int]) -> list[Row]:
        """Each skill's key, number of successes and number of failures."""
        select = f"""SELECT key, ifnull(json_array_length(body, '$.successes'), 0),
            ifnull(json_array_length(body, '$.failures'), 0) FROM nodes WHERE key {IN_LIST}"""
        return self._db.rows(select, (as_list(keys),))

    def sizes_about(self, space_id: str, name: str, now: datetime) -> list[tuple[Label, int]]:
        """The label and length of up to 200 current facts about a name."""
        rest = """size FROM facets JOIN nodes ON key = node
            WHERE facets.name = 'about' AND value = ? AND facets.space = ? AND NOT hidden
            AND superseded_at IS NULL AND (fate = 'dormant' OR expires_at IS NULL OR expires_at > ?)
            LIMIT 200"""
        return self._labelled(rest, (name.casefold(), space_id, now.timestamp()))

    def high_water_marks(self) -> tuple[int, int]:
        """The last key of a node, and the last sequence number of a change."""
        last_key = self._db.value("SELECT max(key) FROM nodes")
        return last_key or 0, self._db.value("SELECT max(seq) FROM changes") or 0

    def forgotten_since(self, last_key: int, last_change: int) -> list[tuple[Label, int]]:
        """How many memories of each label stood at those high-water marks, and are now forgotten."""
        rest = """count(*) FROM nodes WHERE hidden AND fate = 'deleted' AND recallable AND key <= ?
            AND EXISTS (SELECT 1 FROM changes WHERE subject = nodes.id AND seq > ?) GROUP BY 1, 2, 3, 4"""
        return self._labelled(rest, (last_key, last_change))

    def _labelled(self, rest: str, parameters: Parameters) -> list[tuple[Label, int]]:
        rows = self._db.rows(f"SELECT nodes.space, read_level, tier, author, {rest}", parameters)
        return [(Label(space, Level(level), Tier(tier), by), n) for space, level, tier, by, n in rows]


def _in_like(letter: str) -> str:
    """What matches this lower-case character in a node's JSON, whatever its case was there."""
    if letter < " " or letter in '"\\\N{COMBINING DOT ABOVE}':
        return "%"
    # LIKE folds only ASCII, and the dotted capital I and the kelvin sign fold into it.
    has_other_capital = letter in "ik" or (letter != letter.upper() and not letter.isascii())
    return "_" if has_other_capital else letter
