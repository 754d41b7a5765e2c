"""One model's vectors, and the memories that still lack theirs."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from vault.background import Background
from vault.errors import Unavailable
from vault.graph import index_rows
from vault.indexes.corpus import Corpus
from vault.indexes.embedding.embedder import Embedder
from vault.indexes.vectors import VectorIndex, pack

_BATCH = 8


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
        missing = index_rows.keys_without_vector(self._db, stores, name)
        self.waiting: dict[int, None] = dict.fromkeys(missing)
        self.failed: dict[int, str] = {}
        """Set aside, with the kind of error, so that they hold up no other."""

    def load(self, embedder: Embedder) -> VectorIndex:
        vectors = VectorIndex(embedder.dimensions)
        vectors.add_many(self._db.stream("SELECT node, data FROM vectors WHERE model = ?", (self.name,)))
        self.embedder, self.vectors = embedder, vectors
        return vectors

    def lacking(self) -> Iterator[int]:
        return chain(self.waiting, self.failed)

    def drop(self, key: int) -> None:
        self._settle(key)
        if self.vectors is not None:
            self.vectors.remove(key)

    def embed_newest(self) -> None:
        """Embeds a batch of the newest waiting memories. Call it outside any transaction."""
        with self._db.transaction(durable=False):
            texts = self._texts(list(islice(reversed(self.waiting), _BATCH)))
        self._embed(texts)

    def retry_failed(self) -> None:
        """Outside any transaction. Raises while any text still fails."""
        with self._db.transaction(durable=False):
            keys = list(self.failed)
        failures = 0
        for key in keys:
            if failures == _BATCH or self._background.stopping.is_set():
                break
            with self._db.transaction(durable=False):
                texts = self._texts([key])
            self._embed(texts)
            failures += key in self.failed
        with self._db.transaction(durable=False):
            causes = ", ".join(sorted(set(self.failed.values())))
        if causes:
            raise Unavailable(
                f"{self.source} failed on some text ({causes}), which it finds only once a retry succeeds. "
                "Keywords still find it. If this lasts, choose another model with `lockleaf model use`."
            )

    def _embed(self, texts: dict[int, str]) -> None:
        if not texts or self.embedder is None or self.vectors is None:
            return
        packed: dict[int, bytes] = {}
        errors: dict[int, str] = {}
        for key, text in texts.items():
            try:
                packed[key] = pack(self.embedder.embed_passages([text])[0])
            except Exception as error:  # Shown by `retry_failed`; the message itself may quote the text.
                errors[key] = type(error).__name__
        self._background.give_way()
        with self._db.transaction(durable=False):
            if self.is_retired:
                return
            for key, text in self._texts(list(texts)).items():
                # It may have been changed or purged while the model ran.
                if texts[key] != text:
                    continue
                if key in errors:
                    self._settle(key)
                    self.failed[key] = errors[key]
                    continue
                self._db.execute(
                    "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", (key, self.name, packed[key])
                )
                self._db.on_commit(partial(self.vectors.add, key, packed[key]))
                self._db.on_commit(partial(self._settle, key))

    def _settle(self, key: int) -> None:
        self.waiting.pop(key, None)
        self.failed.pop(key, None)

    def _texts(self, keys: list[int]) -> dict[int, str]:
        nodes = self._corpus.graph.nodes.by_keys(keys)
        texts = {node.key: text for node in nodes if (text := self._corpus.text_to_embed(node))}
        for key in set(keys) - set(texts):
            self._settle(key)
        return texts
