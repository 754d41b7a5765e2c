"""The keyword and semantic modes: how well a memory's own text answers."""

import numpy as np

from vault.access.call import Call
from vault.features.recall.query import ParsedQuery
from vault.indexes.catalog import Keys, Mask, Scores
from vault.text.language.terms import index_terms

_ALL_TERMS = 0.2
_ANY_TERM = 0.01
_IN_CONVERSATION = 0.4
_SAME_MEANING = 0.5


def best_places(scores: Scores, count: int) -> Keys:
    """The indexes of the highest positive scores, best first; of equals, the last."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        values = scores[places]
        places = places[values >= np.partition(values, -count)[-count]]
    return places[np.lexsort((-places, -scores[places]))][:count]


class KeywordMatch:
    def __init__(self, parsed: ParsedQuery, allowed: Mask, *, enabled: bool) -> None:
        found = parsed.postings if enabled else []
        of_time = index_terms(parsed.period.phrase) if parsed.period else []
        # A word that no memory has still counts against all of them, unless it only says when.
        asked = [postings for postings in found if len(postings.keys) or postings.term not in of_time]
        total = sum(postings.rarity for postings in asked)
        self.postings = [postings for postings in asked if len(postings.keys)]
        self._terms_asked = len(asked)
        self.shares = np.array([postings.rarity / total for postings in self.postings], np.float32)
        self._coverage = np.zeros(len(allowed), np.float32)
        for postings, share in zip(self.postings, self.shares, strict=True):
            self._coverage[postings.keys] += share * postings.strengths

    def best(self, count: int, among: Mask | None = None) -> Keys:
        return best_places(self._coverage if among is None else self._coverage * among, count)

    def has_every_term(self, keys: Keys) -> Mask:
        held = sum(
            (np.isin(keys, postings.keys) for postings in self.postings), np.zeros(len(keys), np.int64)
        )
        has_all: Mask = held >= max(self._terms_asked, 1)
        return has_all

    def coverage(self, keys: Keys) -> Scores:
        """BM25, scaled so that a text with each of the query's terms once has about 1."""
        return self._coverage[keys]

    def scores(self, keys: Keys, coherence: float = 0.0) -> Scores:
        """Among notes that stand alone, one shared word means little and all of them much.

        The model reads a line out of a running session less well, so there each word counts in full.
        """
        coverage = self._coverage[keys]
        alone = coverage * (_ANY_TERM + _ALL_TERMS * np.minimum(coverage, 1))
        scores: Scores = (1 - coherence) * alone + coherence * _IN_CONVERSATION * coverage
        return scores


class SemanticMatch:
    def __init__(self, call: Call, parsed: ParsedQuery) -> None:
        self._vector = parsed.vector
        self._index = call.indexes.semantic.vectors
        self._cosines = np.full(len(call.indexes.catalog), np.nan, np.float32)

    def best(self, count: int, among: Mask) -> Keys:
        if self._vector is None or self._index is None:
            return np.zeros(0, np.int64)
        keys, cosines = self._index.search(self._vector, count, among)
        self._cosines[keys] = cosines
        return keys

    def scores(self, keys: Keys) -> Scores:
        if self._vector is None or self._index is None:
            return np.zeros(len(keys), np.float32)
        if len(new := keys[np.isnan(self._cosines[keys])]):
            self._cosines[new] = self._index.similarities(self._vector, new)
        return _SAME_MEANING * np.maximum(self._cosines[keys], 0)
