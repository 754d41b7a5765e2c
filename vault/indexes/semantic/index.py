"""Search by meaning. No commit waits for the model: vectors follow in the background, newest first.

Long texts have a worker of their own. A question, or a memory that is compared with others as it is stored,
is embedded at once, beside its call.
"""

import json
import threading
import time
from collections.abc import Callable, Collection, Iterable
from functools import partial

import numpy as np

from vault.background import Background
from vault.clock import Clock
from vault.indexes.catalog import Mask, Scores
from vault.indexes.corpus import Corpus
from vault.indexes.embedding.embedder import Embedder
from vault.indexes.embedding.model_files import DEFAULT_MODEL
from vault.indexes.searchable import reads_the_same, searchable_text
from vault.indexes.semantic.backlog import LONG_TEXT
from vault.indexes.semantic.model_change import ModelChange
from vault.indexes.semantic.model_vectors import Ahead, ModelVectors
from vault.indexes.semantic.snapshot import VectorSnapshot
from vault.indexes.vectors import VectorIndex
from vault.model.event_bus import EventBus
from vault.model.events import Event, EventType
from vault.model.graph import Content, Node

LoadEmbedder = Callable[[str], Embedder]

EMBEDDING = "embedding"
_EMBEDDING_LONG = "embedding of long texts"
_LINKING = "vector index"
_RETRYING = "embedding retry"
_CHANGING = "model change"
_SERVING_MODEL = "embedding model"
_LINK_BATCH = 32
_LULL_SECONDS = 0.02
_MOST_PUT_OFF = 64
_LONGEST_CATCH_UP_SECONDS = 5.0
_LONGEST_HELD_UP_SECONDS = 0.15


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

    def is_put_off(self, keys: Iterable[int]) -> bool:
        """Whether the next search may find any of these by keyword only."""
        return self.vectors is None or any(map(self.serving.waiting.is_put_off, keys))

    def embed(self, text: str) -> Scores | None:
        """A short text's vector, at once, whatever the backlog. None until the model has loaded.

        Call it outside any transaction.
        """
        serving = self.serving
        return (
            serving.embedder.embed_query(text) if serving.embedder and serving.vectors is not None else None
        )

    def embed_ahead(self, contents: Iterable[Content]) -> Ahead:
        """Starts on what is about to be stored, so that `embed_now` has less to wait for."""
        serving = self.serving
        if serving.vectors is None or serving.waiting.has_bulk():
            return {}
        texts = map(searchable_text, contents)
        return serving.embed_ahead([text for text in texts if len(text) <= LONG_TEXT])

    def embed_now(self, node: Node, ahead: Ahead) -> None:
        """Gives a memory that was just stored its vector, unless the model is missing or has a backlog.

        Call it outside any transaction.
        """
        serving = self.serving
        if serving.vectors is None or node.key not in serving.waiting or serving.waiting.is_put_off(node.key):
            return
        if text := self._corpus.text_to_embed(node):
            serving.embed_now(node.key, text, ahead)

    def start(self) -> None:
        self._background.start(EMBEDDING, self._embed_step, idle_seconds=60)
        self._background.start(_EMBEDDING_LONG, self._embed_long_step, idle_seconds=60)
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
            self._db.on_commit(partial(self._enqueue, new, len(after)))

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

    def catch_up(self, space_ids: Collection[str] | None = None, reader: str | None = None) -> None:
        """Waits for the model and for what `Backlog.hurry` picks, but not behind a big write.

        Call it outside any transaction.
        """
        serving = self.serving
        keys = serving.waiting.hurry(space_ids, reader)
        deadline = time.monotonic() + _LONGEST_CATCH_UP_SECONDS

        def is_over() -> bool:
            now = time.monotonic()
            is_held_up = now - (serving.held_up_since or now) > _LONGEST_HELD_UP_SECONDS
            is_ready = self.vectors is not None and (
                serving.is_retired or not serving.waiting.awaits_any(keys)
            )
            return is_ready or is_held_up or self._has_failed or now > deadline

        if not is_over():
            with self._background.not_serving(), self._progress:
                self._progress.notify_all()  # Ends a lull.
                while not is_over():
                    self._progress.wait(_LULL_SECONDS)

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
        for node in self._corpus.graph.nodes.by_keys([key]):
            if text := self._corpus.text_to_embed(node):
                self._db.on_commit(partial(self._enqueue, node, len(text)))

    def rebuild(self) -> None:
        """Frees the places of removed vectors. Searches scan until the graph is linked again."""
        if self.vectors is not None and self.vectors.removed_share:
            self.vectors.rebuild()
            self._snapshot.discard()
            self._rebuild_cause = "compaction"
            self._background.wake(_LINKING)

    def _models(self) -> list[ModelVectors]:
        return [self.serving, self.change.coming] if self.change.coming else [self.serving]

    def _enqueue(self, node: Node, size: int) -> None:
        if node.session_id:
            for model in self._models():
                model.waiting.add_last(node.key)
            self._background.wake(_EMBEDDING_LONG)
            return
        for model in self._models():
            model.waiting.add(node.key, node.space, node.author, size)
        self._busy_until = time.monotonic() + _LULL_SECONDS
        self._background.wake(_EMBEDDING_LONG if size > LONG_TEXT else EMBEDDING)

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
        for worker in (EMBEDDING, _EMBEDDING_LONG, _LINKING, _RETRYING):
            self._background.wake(worker)

    def _embed_step(self) -> bool:
        serving = self.serving
        try:
            if serving.embedder is None:
                self._load(serving, self._load_embedder(serving.source))
            else:
                self._wait_for_lull()
                serving.embed_short()
        except Exception:
            self._report(failed=True)
            raise
        self._report(failed=False)
        if serving.failed:
            self._background.wake(_RETRYING)
        if serving.waiting.next_long():
            self._background.wake(_EMBEDDING_LONG)
        return bool(self.serving.waiting.next_short())

    def _embed_long_step(self) -> bool:
        serving = self.serving
        has_worked = serving.vectors is not None and serving.embed_long()
        if serving.failed:
            self._background.wake(_RETRYING)
        return has_worked

    def _wait_for_lull(self) -> None:
        """The model would slow a burst of writes, so it starts after one, or when a recall needs it."""
        waiting = self.serving.waiting
        with self._progress:
            while not waiting.is_awaited and len(waiting) < _MOST_PUT_OFF:
                if (left := self._busy_until - time.monotonic()) <= 0:
                    return
                self._progress.wait(left)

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
            if is_replaced := embedder.name != serving.name:
                # Other weights are in its place now, and nothing can make a query for the stored vectors.
                serving = ModelVectors(self._corpus, self._background, serving.source, embedder.name)
                self.serve(serving)
        vectors = serving.load(embedder.dimensions)
        if not is_replaced:
            self._rebuild_cause = self._snapshot.restore(serving.name, vectors)
        with self._db.transaction(durable=False):
            serving.embedder, serving.vectors = embedder, vectors
        self._background.wake(_EMBEDDING_LONG)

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
    keys = np.array(model.lacking(), np.int64)
    return int(np.count_nonzero(among[keys[keys < len(among)]]))
