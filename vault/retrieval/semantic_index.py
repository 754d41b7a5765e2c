"""Search by meaning. A write never waits for the model: vectors follow in the background, newest first."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from vault.model.events import Event, EventType
from vault.model.graph import Node
from vault.retrieval.catalog import Mask
from vault.retrieval.embedding.embedder import Embedder
from vault.retrieval.embedding.model_files import DEFAULT_MODEL
from vault.retrieval.searchable import impersonal, is_searchable, reads_the_same, searchable_text
from vault.retrieval.vector_snapshot import VectorSnapshot
from vault.retrieval.vectors import VectorIndex, pack
from vault.storage.database import IN_LIST, as_list

if TYPE_CHECKING:
    from vault.engine import Engine

LoadEmbedder = Callable[[str], Embedder]

EMBEDDING = "embedding"
_LINKING = "vector index"
_EMBED_BATCH = 8
_LINK_BATCH = 32
_BULK_BACKLOG = 256
_LONGEST_CATCH_UP_SECONDS = 5.0


class SemanticIndex:
    def __init__(self, engine: "Engine", load_embedder: LoadEmbedder) -> None:
        self._engine = engine
        self._db = engine.db
        self._load_embedder = load_embedder
        self._snapshot = VectorSnapshot(engine)
        self._progress = threading.Condition()
        self._model = DEFAULT_MODEL
        self._has_failed = False
        self._rebuild_cause: str | None = None
        self.embedder: Embedder | None = None
        self.vectors: VectorIndex | None = None
        stores = as_list(space.id for space in engine.graph.spaces if space.kind == "store")
        missing = self._db.column(
            f"""SELECT key FROM nodes WHERE recallable AND space {IN_LIST}
                AND NOT EXISTS (SELECT 1 FROM vectors WHERE node = key AND model = ?) ORDER BY key""",
            (stores, self._model),
        )
        self._waiting = dict.fromkeys(missing)

    @property
    def model_name(self) -> str | None:
        return None if self._has_failed and self.embedder is None else self._model

    def start(self) -> None:
        self._engine.background.start(EMBEDDING, self._embed_step, idle_seconds=60)
        self._engine.background.start(_LINKING, self._link_step, idle_seconds=2)

    def watch(self, old: Node | None, new: Node | None) -> None:
        before, after = (None, None) if reads_the_same(old, new) else (self._text(old), self._text(new))
        if before == after:
            return
        if old is not None and before is not None:
            self._db.execute("DELETE FROM vectors WHERE node = ?", (old.key,))
            self._db.on_commit(partial(self._drop, old.key))
        if new is not None and after is not None:
            self._db.on_commit(partial(self._enqueue, new.key))

    def count_waiting(self, among: Mask) -> int:
        if not self._waiting:
            return 0
        return int(np.count_nonzero(among[np.fromiter(self._waiting, np.int64)]))

    def catch_up(self) -> None:
        """Waits for the model and for recent writes, but not for a bulk backlog. Outside any transaction."""

        def is_ready() -> bool:
            caught_up = not 0 < len(self._waiting) <= _BULK_BACKLOG
            return self._has_failed or (self.vectors is not None and caught_up)

        if not is_ready():
            with self._engine.background.not_serving(), self._progress:
                self._progress.wait_for(is_ready, _LONGEST_CATCH_UP_SECONDS)

    def save_snapshot(self) -> None:
        if self.vectors is not None:
            self._snapshot.save(self._model, self.vectors)

    def rebuild(self) -> None:
        """Frees the places of removed vectors. Searches scan until the graph is linked again."""
        if self.vectors is not None and self.vectors.removed_share:
            self.vectors.rebuild()
            self._snapshot.discard()
            self._rebuild_cause = "compaction"
            self._engine.background.wake(_LINKING)

    def _enqueue(self, key: int) -> None:
        self._waiting[key] = None
        self._engine.background.wake(EMBEDDING)

    def _drop(self, key: int) -> None:
        self._waiting.pop(key, None)
        if self.vectors is not None:
            self.vectors.remove(key)
        self._snapshot.discard()

    def _embed_step(self) -> bool:
        try:
            if self.embedder is None or self.vectors is None:
                self.embedder = self._load_embedder(self._model)
                self._load_vectors(self.embedder.dimensions)
            else:
                self._embed_newest(self.embedder, self.vectors)
        except Exception:
            self._report(failed=True)
            raise
        self._report(failed=False)
        return bool(self._waiting)

    def _report(self, *, failed: bool) -> None:
        with self._progress:
            self._has_failed = failed
            self._progress.notify_all()

    def _load_vectors(self, dimensions: int) -> None:
        vectors = VectorIndex(dimensions)
        with self._db.transaction():
            vectors.add_many(
                self._db.stream("SELECT node, data FROM vectors WHERE model = ?", (self._model,))
            )
            self._rebuild_cause = self._snapshot.restore(self._model, vectors)
            self.vectors = vectors

    def _embed_newest(self, embedder: Embedder, vectors: VectorIndex) -> None:
        with self._db.transaction(durable=False):
            texts = self._texts(list(islice(reversed(self._waiting), _EMBED_BATCH)))
        if not texts:
            return
        embedded = embedder.embed_passages(list(texts.values()))
        self._engine.background.give_way()
        with self._db.transaction(durable=False):
            current = self._texts(list(texts))
            for (key, text), chunks in zip(texts.items(), embedded, strict=True):
                # It may have been changed or purged while the model ran.
                if current.get(key) == text:
                    packed = pack(chunks)
                    self._db.execute(
                        "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", (key, self._model, packed)
                    )
                    self._db.on_commit(partial(vectors.add, key, packed))
                    self._db.on_commit(partial(self._waiting.pop, key, None))

    def _texts(self, keys: list[int]) -> dict[int, str]:
        return {
            node.key: text for node in self._engine.graph.nodes.by_keys(keys) if (text := self._text(node))
        }

    def _text(self, node: Node | None) -> str | None:
        if node is None or not is_searchable(self._engine, node):
            return None
        return searchable_text(impersonal(self._engine, node))

    def _link_step(self) -> bool:
        if self.vectors is None:
            return False
        cause = self._rebuild_cause
        linked = self.vectors.link_some(_LINK_BATCH)
        if cause and not linked:
            self._rebuild_cause = None
            details = {"index": "vectors", "cause": cause}
            self._engine.events.publish(
                Event(type=EventType.INDEX_REBUILT, at=self._engine.clock(), details=details)
            )
        self._snapshot.note_linked(linked)
        if not linked and self._snapshot.is_far_behind:
            self.save_snapshot()
        return linked > 0
