"""Finds an entity's facts by their words, without reading the others. They have not passed the gate."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from vault.graph.edges import Edges
from vault.graph.nodes import Nodes
from vault.model.graph import ABOUT, Edge, Node
from vault.storage.database import IN_LIST, Database, as_list

_MOST_ENTITIES = 32
_WORTH_KEEPING = 20
_TEXTS_AT_ONCE = 1000
_NODES_AT_ONCE = 8
_SOURCES = f"SELECT source FROM edges WHERE target = ? AND type = '{ABOUT}'"


@dataclass
class _Facts:
    """Every fact that has had an edge to one entity. It holds hashes, so no erased text stays in it."""

    unread: list[int]
    by_words: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


class Observations:
    """Use it in a transaction that writes. The large entities that were asked about last stay in memory."""

    def __init__(self, db: Database, nodes: Nodes, edges: Edges) -> None:
        self._db = db
        self._nodes = nodes
        self._entities: dict[int, _Facts] = {}
        edges.watchers.append(self._watch)

    def worded_like(self, entity_key: int, texts: Iterable[str]) -> list[Node]:
        """Its facts that say one of these texts, however they are spaced."""
        facts = self._facts_of(entity_key)
        keys = {key for text in texts for key in facts.by_words.get(_hash_of(text), ())}
        linked = f"{_SOURCES} AND source {IN_LIST} AND NOT removed"
        return self._nodes.where(f"key IN ({linked})", (entity_key, as_list(keys))) if keys else []

    def each(self, entity_key: int) -> Iterator[Node]:
        """Its facts, read as they are asked for."""
        page = f"key IN ({_SOURCES} AND source > ? AND NOT removed ORDER BY source LIMIT ?) ORDER BY key"
        after = 0
        while nodes := self._nodes.where(page, (entity_key, after, _NODES_AT_ONCE)):
            yield from nodes
            after = nodes[-1].key

    def _facts_of(self, entity_key: int) -> _Facts:
        facts = self._entities.pop(entity_key, None) or _Facts(self._db.column(_SOURCES, (entity_key,)))
        select = f"SELECT key, body -> '$.text' FROM nodes WHERE key {IN_LIST}"
        while facts.unread:
            keys, facts.unread = facts.unread[:_TEXTS_AT_ONCE], facts.unread[_TEXTS_AT_ONCE:]
            for key, text in self._db.rows(select, (as_list(keys),)):
                facts.by_words[_hash_of(json.loads(text))].append(key)
        if len(facts.by_words) >= _WORTH_KEEPING:
            self._db.on_rollback(self._entities.clear)
            self._entities[entity_key] = facts
            if len(self._entities) > _MOST_ENTITIES:
                del self._entities[next(iter(self._entities))]
        return facts

    def _watch(self, edge: Edge) -> None:
        if edge.type == ABOUT and (facts := self._entities.get(edge.target_key)):
            facts.unread.append(edge.source_key)


def _hash_of(text: str) -> int:
    return hash(tuple(text.split()))
