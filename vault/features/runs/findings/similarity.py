"""Compares labels by meaning, for one request. Run graphs keep no vectors."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from vault.access.call import Call
from vault.indexes.embedding.embedder import Embedder
from vault.text.same_finding import may_be_the_same

_NO_MODEL = "The embedding model is not available, so only exact repeats were merged; run `lockleaf doctor`."


class LabelSimilarity:
    def __init__(self, call: Call) -> None:
        self._semantic = call.indexes.semantic
        self._vectors: dict[str, Any] = {}
        self.warnings: list[str] = []

    def learn(self, labels: Iterable[str]) -> None:
        unknown = [label for label in labels if label not in self._vectors]
        if unknown and self._embedder is not None:
            for label, chunks in zip(unknown, self._embedder.embed_passages(unknown), strict=True):
                self._vectors[label] = chunks[0]

    def score(self, first: str, second: str) -> float:
        if first == second:
            return 1.0
        if self._embedder is None or not may_be_the_same(first, second):
            return 0.0
        self.learn([first, second])
        return float(self._vectors[first] @ self._vectors[second])

    @cached_property
    def _embedder(self) -> Embedder | None:
        if self._semantic.embedder is None:
            self._semantic.catch_up(space_ids=())
        if self._semantic.embedder is None:
            self.warnings.append(_NO_MODEL)
        return self._semantic.embedder
