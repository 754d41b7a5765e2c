"""Search by meaning. A write never waits for the model: vectors follow in the background, newest first."""

import json
import threading
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from vault.background import Background
from vault.clock import Clock
from vault.indexes.catalog import Mask
from vault.indexes.corpus import Corpus
from vault.indexes.embedding.embedder import Embedder
from vault.indexes.embedding.model_files import DEFAULT_MODEL
from vault.indexes.searchable import reads_the_same
from vault.indexes.semantic.model_change import ModelChange
from vault.indexes.semantic.model_vectors import ModelVectors
from vault.indexes.semantic.snapshot import VectorSnapshot
from vault.indexes.vectors import VectorIndex
from vault.model.event_bus import EventBus
from vault.model.events import Event, EventType
from vault.model.graph import Node

LoadEmbedder = Callable[[str], Embedder]

EMBEDDING = "embedding"
_LINKING = "vector index"
_RETRYING = "embedding retry"
_CHANGING = "model change"
_SERVING_MODEL = "embedding model"
_LINK_BATCH = 32
_BULK_BACKLOG = 256
_LULL_SECONDS = 0.02
_MOST_PUT_OFF = 64
_LONGEST_CATCH_UP_SECONDS = 5.0


class SemanticIndex:
    def __init__(
        self,
        corpus: Corpus,
        background: Background,
        events: EventBus,
        clock: Clock,
        snapshot: VectorSnapshot,
        load_embedder: LoadEmbedder,
    ) -> None:
        self._corpus = corpus
        self._background = background
        self._events = events
        self._clock = clock
        self._db = corpus.db
        self._load_embedder = load_embedder
        self._snapshot = snapshot
        self._progress = threading.Condition()
        self._has_failed = False
        self._busy_until = 0.0
        self._rebuild_cause: str | None = None
        source, name = json.loads(self._db.local(_SERVING_MODEL) or "null") or (DEFAULT_MODEL, DEFAULT_MODEL)
        self.serving = ModelVectors(corpus, background, source, name)
        """Replaced only inside a transaction, so within one `embedder` and `vectors` belong together."""
        self.change = ModelChange(corpus, background, self, load_embedder)

    @property
    def embedder(self) -> Embedder | None:
        return self.serving.embedder

    @property
    def vectors(self) -> VectorIndex | None:
        return self.serving.vectors

    @property
    def model_name(self) -> str | None:
        return None if self._has_failed and self.embedder is None else self.serving.source

    @property
    def is_behind(self) -> bool:
        return self.vectors is None or len(self.serving.waiting) > _BULK_BACKLOG

    def start(self) -> None:
        self._background.start(EMBEDDING, self._embed_step, idle_seconds=60)
        self._background.start(_LINKING, self._link_step, idle_seconds=2)
        self._background.start(_RETRYING, self._retry_step, idle_seconds=60)
        self._background.start(_CHANGING, self.change.step, idle_seconds=1)

    def watch(self, old: Node | None, new: Node | None) -> None:
        if reads_the_same(old, new):
            return
        before, after = self._corpus.text_to_embed(old), self._corpus.text_to_embed(new)
        if before == after:
            return
        if old is not None and before is not None:
            self._db.execute("DELETE FROM vectors WHERE node = ?", (old.key,))
            self._db.on_commit(partial(self._drop, old.key))
        if new is not None and after is not None:
            self._db.on_commit(partial(self._enqueue, new.key))

    def count_waiting(self, among: Mask) -> int:
        return _count_lacking(self.serving, among)

    def count_to_reembed(self, among: Mask) -> int | None:
        """How many memories lack a vector of the policy's new model; None until that has loaded."""
        coming = self.change.coming
        return _count_lacking(coming, among) if coming and coming.source == self.change.wanted else None

    def serve(self, model: ModelVectors) -> None:
        """Inside a transaction: from its commit on, recall uses this model."""
        self._db.set_local(_SERVING_MODEL, json.dumps([model.source, model.name]))
        self._db.on_commit(partial(self._swap, model))

    def catch_up(self) -> None:
        """Waits for the model and for recent writes, but not for a bulk backlog. Outside any transaction."""

        def is_ready() -> bool:
            caught_up = not 0 < len(self.serving.waiting) <= _BULK_BACKLOG
            return self._has_failed or (self.vectors is not None and caught_up)

        if not is_ready():
            self._busy_until = 0.0
            with self._background.not_serving(), self._progress:
                self._progress.wait_for(is_ready, _LONGEST_CATCH_UP_SECONDS)

    def save_snapshot(self) -> None:
        serving = self.serving
        if serving.vectors is not None:
            self._snapshot.save(serving.name, serving.vectors)
            if serving is not self.serving:
                self._snapshot.discard()

    def has_damaged_snapshot(self) -> bool:
        return self._snapshot.is_damaged(self.serving.name)

    def discard_snapshot(self) -> None:
        self._snapshot.discard()

    def embed_again(self, key: int) -> None:
        """Inside a transaction. A key with nothing to embed just loses its vectors."""
        self._db.execute("DELETE FROM vectors WHERE node = ?", (key,))
        self._db.on_commit(partial(self._drop, key))
        if any(self._corpus.text_to_embed(node) for node in self._corpus.graph.nodes.by_keys([key])):
            self._db.on_commit(partial(self._enqueue, key))

    def rebuild(self) -> None:
        """Frees the places of removed vectors. Searches scan until the graph is linked again."""
        if self.vectors is not None and self.vectors.removed_share:
            self.vectors.rebuild()
            self._snapshot.discard()
            self._rebuild_cause = "compaction"
            self._background.wake(_LINKING)

    def _models(self) -> list[ModelVectors]:
        return [self.serving, self.change.coming] if self.change.coming else [self.serving]

    def _enqueue(self, key: int) -> None:
        for model in self._models():
            model.waiting[key] = None
        self._busy_until = time.monotonic() + _LULL_SECONDS
        self._background.wake(EMBEDDING)

    def _drop(self, key: int) -> None:
        for model in self._models():
            model.drop(key)
        self._snapshot.discard()

    def _swap(self, model: ModelVectors) -> None:
        self.serving.is_retired = True
        self.serving = model
        self._snapshot.discard()
        self._rebuild_cause = "the model changed"
        self._report(failed=False)
        for worker in (EMBEDDING, _LINKING, _RETRYING):
            self._background.wake(worker)

    def _embed_step(self) -> bool:
        serving = self.serving
        try:
            if serving.embedder is None:
                self._load(serving, self._load_embedder(serving.source))
            else:
                self._wait_for_lull()
                serving.embed_newest()
        except Exception:
            self._report(failed=True)
            raise
        self._report(failed=False)
        if serving.failed:
            self._background.wake(_RETRYING)
        return bool(self.serving.waiting)

    def _wait_for_lull(self) -> None:
        """The model would slow a burst of writes, so it starts after one, or when a recall needs it."""
        while (left := self._busy_until - time.monotonic()) > 0 and len(self.serving.waiting) < _MOST_PUT_OFF:
            time.sleep(left)

    def _retry_step(self) -> bool:
        if self.serving.failed:
            self.serving.retry_failed()
        return False

    def _report(self, *, failed: bool) -> None:
        with self._progress:
            self._has_failed = failed
            self._progress.notify_all()

    def _load(self, serving: ModelVectors, embedder: Embedder) -> None:
        with self._db.transaction():
            if serving is not self.serving:
                return
            if embedder.name == serving.name:
                self._rebuild_cause = self._snapshot.restore(serving.name, serving.load(embedder))
                return
            # Other weights are in its place now, and nothing can make a query for the stored vectors.
            replacement = ModelVectors(self._corpus, self._background, serving.source, embedder.name)
            replacement.load(embedder)
            self.serve(replacement)

    def _link_step(self) -> bool:
        if self.vectors is None:
            return False
        cause = self._rebuild_cause
        linked = self.vectors.link_some(_LINK_BATCH)
        if cause and not linked:
            self._rebuild_cause = None
            details = {"index": "vectors", "cause": cause}
            self._events.publish(Event(type=EventType.INDEX_REBUILT, at=self._clock(), details=details))
        self._snapshot.note_linked(linked)
        if not linked and self._snapshot.is_far_behind:
            self.save_snapshot()
        return linked > 0


def _count_lacking(model: ModelVectors, among: Mask) -> int:
    return int(np.count_nonzero(among[np.fromiter(model.lacking(), np.int64)]))
