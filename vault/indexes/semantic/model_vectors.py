"""One model's vectors, and the memories that still lack theirs."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from vault.background import Background
from vault.errors import Unavailable
from vault.graph import index_rows
from vault.indexes.corpus import Corpus
from vault.indexes.embedding.embedder import Embedder
from vault.indexes.searchable import WORTH_A_VECTOR
from vault.indexes.semantic.backlog import Backlog
from vault.indexes.vectors import VectorIndex, pack

_MOST_RETRIES_FAILING = 8
_LOAD_BATCH = 1000

Ahead = dict[tuple["ModelVectors", str], Future[tuple[dict[int, bytes], dict[int, str]]]]
"""Vectors that are under way, by their model and text."""


class ModelVectors:
    """Made and changed only inside a transaction, whose lock keeps the threads apart."""

    def __init__(self, corpus: Corpus, background: Background, source: str, name: str) -> None:
        """`source` is what the policy calls the model; `name` tells its weights from any others."""
        self._corpus = corpus
        self._background = background
        self._db = corpus.db
        self.source = source
        self.name = name
        self.embedder: Embedder | None = None
        self.vectors: VectorIndex | None = None
        self.is_retired = False
        stores = (space.id for space in self._corpus.graph.spaces if space.kind == "store")
        self.waiting = Backlog()
        for row in index_rows.without_vector(self._db, stores, name):
            self.waiting.add(*row)
        sessions = (space.id for space in self._corpus.graph.spaces if space.kind == "sessions")
        for key, *_ in index_rows.without_vector(self._db, sessions, name, WORTH_A_VECTOR):
            self.waiting.add_last(key)
        self.held_up_since: float | None = None
        """While short texts wait for the database, as behind a big write."""
        self._held: VectorIndex | None = None
        """The vectors, even while they load."""
        self.failed: dict[int, str] = {}
        """Set aside, with the kind of error, so that they hold up no other."""

    def load(self, dimensions: int) -> VectorIndex:
        """Reads the stored vectors, a few at a time. Outside any transaction, once `drop` is being called."""
        vectors = self._held = VectorIndex(dimensions)
        last_key = 0
        while True:
            with self._db.transaction(durable=False):
                rows = self._db.rows(
                    "SELECT node, data FROM vectors WHERE node > ? AND model = ? ORDER BY node LIMIT ?",
                    (last_key, self.name, _LOAD_BATCH),
                )
                vectors.add_many(rows)
            if not rows:
                return vectors
            last_key = rows[-1][0]
            self._background.give_way()

    def lacking(self) -> list[int]:
        return [*self.waiting.listed(), *self.failed]

    def drop(self, key: int) -> None:
        self._settle(key)
        if self._held is not None:
            self._held.remove(key)

    def embed_short(self) -> bool:
        """Embeds the next batch, if there is one. Like `embed_long`, outside any transaction."""
        if keys := self.waiting.next_short():
            self._embed(keys, self._noting_delay)
        return bool(keys)

    def embed_long(self) -> bool:
        if keys := self.waiting.next_long():
            self._embed(keys, self._transaction)
        return bool(keys)

    def embed_ahead(self, texts: list[str]) -> Ahead:
        """Starts the model on a thread of its own, which touches nothing else."""
        beside = ThreadPoolExecutor(1, "memory")
        started = {(self, text): beside.submit(self._run, {0: text}) for text in texts}
        beside.shutdown(wait=False)
        return started

    def embed_now(self, key: int, text: str, ahead: Ahead) -> None:
        """Outside any transaction. The model runs on the caller's thread, unless it was started ahead."""
        started = ahead.get((self, text))
        found, failed = started.result() if started else self._run({0: text})
        with self._transaction():
            self._keep({key: text}, {key: found[0]} if found else {}, {key: failed[0]} if failed else {})

    def retry_failed(self) -> None:
        """Outside any transaction. Raises while any text still fails."""
        with self._db.transaction(durable=False):
            keys = list(self.failed)
        failures = 0
        for key in keys:
            if failures == _MOST_RETRIES_FAILING or self._background.stopping.is_set():
                break
            self._embed([key], self._transaction)
            failures += key in self.failed
        with self._db.transaction(durable=False):
            causes = ", ".join(sorted(set(self.failed.values())))
        if causes:
            raise Unavailable(
                f"{self.source} failed on some text ({causes}), which it finds only once a retry succeeds. "
                "Keywords still find it. If this lasts, choose another model with `lockleaf model use`."
            )

    def _transaction(self) -> AbstractContextManager[None]:
        return self._db.transaction(durable=False)

    @contextmanager
    def _noting_delay(self) -> Iterator[None]:
        self.held_up_since = time.monotonic()
        with self._transaction():
            self.held_up_since = None
            yield

    def _embed(self, keys: list[int], transaction: Callable[[], AbstractContextManager[None]]) -> None:
        with transaction():
            texts = self._texts(keys)
        if not texts or self.embedder is None or self.vectors is None:
            return
        packed, errors = self._run(texts)
        if not self.waiting.is_awaited:
            self._background.give_way()
        with transaction():
            self._keep(texts, packed, errors)

    def _run(self, texts: dict[int, str]) -> tuple[dict[int, bytes], dict[int, str]]:
        """The packed vectors, and the kind of error for each text that has none."""
        assert self.embedder is not None
        packed: dict[int, bytes] = {}
        errors: dict[int, str] = {}
        for key, text in texts.items():
            try:
                packed[key] = pack(self.embedder.embed_passages([text])[0])
            except Exception as error:  # Shown by `retry_failed`; the message itself may quote the text.
                errors[key] = type(error).__name__
        return packed, errors

    def _keep(self, texts: dict[int, str], packed: dict[int, bytes], errors: dict[int, str]) -> None:
        if self.is_retired or self.vectors is None:
            return
        for key, text in self._texts(list(texts)).items():
            # It may have been changed or purged while the model ran.
            if texts[key] != text:
                continue
            if key in errors:
                self._settle(key)
                self.failed[key] = errors[key]
                continue
            self._db.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", (key, self.name, packed[key]))
            self._db.on_commit(partial(self.vectors.add, key, packed[key]))
            self._db.on_commit(partial(self._settle, key))

    def _settle(self, key: int) -> None:
        self.waiting.remove(key)
        self.failed.pop(key, None)

    def _texts(self, keys: list[int]) -> dict[int, str]:
        nodes = self._corpus.graph.nodes.by_keys(keys)
        texts = {node.key: text for node in nodes if (text := self._corpus.text_to_embed(node))}
        for key in set(keys) - set(texts):
            self._settle(key)
        return texts
