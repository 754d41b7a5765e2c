"""Which session each node belongs to, in arrays indexed by its key, and the room that sessions take."""

from collections.abc import Collection
from functools import partial

import numpy as np

from vault.graph import index_rows
from vault.graph.merge import json_of
from vault.indexes.catalog import Keys, Mask, Scores
from vault.indexes.corpus import Corpus
from vault.indexes.searchable import is_worth_a_vector
from vault.model.graph import Node
from vault.storage.database import Database

_WEIGHTS = {None: 2.0, "person": 2.0, "conclusion": 2.0, "agent": 1.0, "command": 0.5, "file": 0.5}
"""What a word counts for, by who said it. None is the head: the title and the changed files."""
_BYTES = "session_bytes"
_ROW_BYTES = 1500
_VECTOR_BYTES = 5000


def session_bytes(db: Database) -> int:
    """An estimate that errs high, so that sessions never take the room of a memory."""
    return int(db.local(_BYTES) or 0)


def erased_turns(db: Database, session_id: str) -> list[str]:
    """The keys of an erased session's turns, which a fork of it must not bring back."""
    return str(db.local(f"erased_turns:{session_id}") or "").split()


class SessionIndex:
    def __init__(self, corpus: Corpus) -> None:
        self._db, self._graph = corpus.db, corpus.graph
        self.head = np.zeros(0, np.int64)
        """The key of a node's session; 0 for a memory. It is empty until there is a session."""
        self._speaker = np.zeros(0, np.int8)
        spaces = [space.id for space in self._graph.spaces if space.kind == "sessions"]
        for row in index_rows.session_nodes(self._db, spaces):
            self._put(*row)

    def weights(self, keys: Keys) -> Scores:
        return np.array([*_WEIGHTS.values()]).take(self._speaker[keys])

    def spoken_by(self, keys: Keys, speakers: Collection[str]) -> Mask:
        return np.array([speaker in speakers for speaker in _WEIGHTS]).take(self._speaker[keys])

    def watch(self, old: Node | None, new: Node | None) -> None:
        node = new or old
        if node is None or (session_id := node.session_id) is None:
            return
        if grown := _bytes(new) - _bytes(old):
            self._db.set_local(_BYTES, session_bytes(self._db) + grown)
        if old is None:
            head = self._graph.nodes.key_of(session_id) or 0
            self._db.on_commit(
                partial(self._put, node.key, head, node.turns[0].speaker if node.turns else None)
            )
        elif new is None and old.turns and self._graph.nodes.was_purged(session_id):
            keys = [*erased_turns(self._db, session_id), *(turn.key for turn in old.turns)]
            self._db.set_local(f"erased_turns:{session_id}", " ".join(keys))

    def _put(self, key: int, head: int, speaker: str | None) -> None:
        if key >= len(self.head):
            extra = (0, key + key // 8 + 256 - len(self.head))
            self.head, self._speaker = np.pad(self.head, extra), np.pad(self._speaker, extra)
        self.head[key], self._speaker[key] = head, list(_WEIGHTS).index(speaker)


def _bytes(node: Node | None) -> int:
    """Its row and its change, on pages that are partly empty; its terms and their postings; its vector."""
    if node is None:
        return 0
    body, text = len(json_of(node).encode()), len(node.text.encode())
    return 3 * body + 3 * text + _ROW_BYTES + _VECTOR_BYTES * is_worth_a_vector(node)
