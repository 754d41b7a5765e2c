"""Moves to the model that the policy names, while recall goes on with the one before.

Each new vector is committed as it is made, so a lock or a kill loses none.
"""

from functools import partial
from typing import TYPE_CHECKING

from vault.background import Background
from vault.indexes.corpus import Corpus
from vault.indexes.embedding.embedder import Embedder
from vault.indexes.semantic.model_vectors import ModelVectors

if TYPE_CHECKING:
    from vault.indexes.semantic.index import LoadEmbedder, SemanticIndex

_SWEEP_KEYS = 1000
_TOLERATED_FAILURES = 0.01


class ModelChange:
    def __init__(
        self, corpus: Corpus, background: Background, index: "SemanticIndex", load_embedder: "LoadEmbedder"
    ) -> None:
        self._corpus = corpus
        self._background = background
        self._db = corpus.db
        self._index = index
        self._load_embedder = load_embedder
        self.coming: ModelVectors | None = None
        self._swept_to: int | None = 0

    @property
    def wanted(self) -> str | None:
        """The policy's model, until it serves."""
        model = self._corpus.governance.policy.retrieval.model
        return None if model == self._index.serving.source else model

    def step(self) -> bool:
        wanted, coming = self.wanted, self.coming
        if coming is not None and coming.source != wanted:
            with self._db.transaction(durable=False):
                self.coming = None
        elif wanted is None:
            return self._sweep_step()
        elif coming is None or coming.vectors is None:
            self._begin(wanted, self._load_embedder(wanted))
        elif not (self._switch_if_ready(coming) or coming.embed_short() or coming.embed_long()):
            coming.retry_failed()
        return True

    def _begin(self, source: str, embedder: Embedder) -> None:
        with self._db.transaction(durable=False):
            coming = ModelVectors(self._corpus, self._background, source, embedder.name)
            self.coming, self._swept_to = coming, 0
        coming.embedder, coming.vectors = embedder, coming.load(embedder.dimensions)

    def _switch_if_ready(self, coming: ModelVectors) -> bool:
        with self._db.transaction(durable=False):
            # A stray bad text holds nothing up, but a model that fails widely must not replace a good one.
            done = len(coming.vectors or ())
            tolerated = max(1, done * _TOLERATED_FAILURES) if done else 0
            is_complete = not coming.waiting and len(coming.failed) <= tolerated
            if not (is_complete or self._index.model_name is None):
                return False
            self._index.serve(coming)
            self._db.on_commit(partial(setattr, self, "coming", None))
        return True

    def _sweep_step(self) -> bool:
        """Drops other models' vectors, once the serving model has loaded and caught up."""
        if self._swept_to is None:
            return False
        with self._db.transaction(durable=False):
            serving, start = self._index.serving, self._swept_to
            if serving.vectors is None or serving.waiting:
                return False
            keys = self._db.column(
                "SELECT node FROM vectors WHERE node >= ? ORDER BY node LIMIT ?", (start, _SWEEP_KEYS)
            )
            if keys:
                self._db.execute(
                    "DELETE FROM vectors WHERE node BETWEEN ? AND ? AND model != ?",
                    (start, keys[-1], serving.name),
                )
        self._swept_to = keys[-1] + 1 if keys else None
        return bool(keys)
