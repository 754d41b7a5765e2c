"""The graph mode along `follows` edges: a memory is read together with those stored around it.

An answer often lacks the words of its question. That holds only in a session that keeps to a subject, so
everything here is scaled by how alike the best hits and their neighbours are.
"""

import numpy as np

from vault.access.call import Call
from vault.features.recall.modes.text import KeywordMatch
from vault.indexes.catalog import Keys, Mask, Scores
from vault.indexes.links import NOBODY
from vault.text.traits import ASKS, DATED

# How much of a term's match a memory takes from itself, the one before, the one after, and two away.
_WINDOW = np.array([1, 0.7, 0.5, 0.5, 0.4], np.float32)[:, None]
_UNRELATED_NEIGHBOURS = 0.2
_RELATED_NEIGHBOURS = 0.35
_LEAST_COHERENCE = 0.1
_UNKNOWN_COHERENCE = 0.5
_BORROWED_TERMS = 0.32
_SESSION_TERMS = 0.05
_SESSION_LEAD = 0.22
_ANSWER = 0.1
_ASKS = -0.035
_DATED = 0.027
_LENGTH = 0.018
_USUAL_LENGTH = 120


class Sessions:
    def __init__(self, call: Call, keywords: KeywordMatch, allowed: Mask, hits: Keys) -> None:
        self._indexes = call.indexes
        self._links = call.indexes.links
        self._links.cover(len(allowed))
        self._keywords = keywords
        self._allowed = allowed
        around = self._window(hits)
        self.neighbours: Keys = around[1:][around[1:] != NOBODY]
        self.coherence = _coherence(call, around) if len(self.neighbours) else 0.0

    def context(self, keys: Keys, own: Scores) -> Scores:
        """What the memories around each add to its `own` score."""
        if not self.coherence:
            return np.zeros(len(keys), np.float32)
        around = self._window(keys)
        answered = self._has(ASKS, around[1]) * self._keywords.coverage(around[1])
        gain: Scores = (
            _BORROWED_TERMS * self._borrowed_terms(around)
            + _SESSION_TERMS * self._session_terms(keys)
            + _SESSION_LEAD * self._session_lead(keys, own)
            + _ANSWER * answered
        )
        return self.coherence * gain

    def substance(self, keys: Keys) -> Scores:
        """A score for form and length. In a session, short remarks and questions seldom hold a fact."""
        if not self.coherence:
            return np.zeros(len(keys), np.float32)
        length = np.log(np.clip(self._indexes.catalog.size[keys] / _USUAL_LENGTH, 0.1, 4))
        traits = _ASKS * self._has(ASKS, keys) + _DATED * self._has(DATED, keys)
        substance: Scores = self.coherence * (_LENGTH * length + traits)
        return substance

    def _has(self, trait: str, keys: Keys) -> Scores:
        having = self._indexes.keywords.having(trait, self._allowed)
        return np.isin(keys, having, kind="table").astype(np.float32)

    def _window(self, keys: Keys) -> Keys:
        """One row for each place in `_WINDOW`."""
        previous, following = self._links.previous, self._links.following
        before, after = previous[keys], following[keys]
        around = np.stack([keys, before, after, previous[before], following[after]])
        return np.where(self._allowed[around], around, NOBODY)

    def _borrowed_terms(self, around: Keys) -> Scores:
        """What its neighbours add to each memory's coverage."""
        gain = np.zeros(around.shape[1], np.float32)
        for postings, share in zip(self._keywords.postings, self._keywords.shares, strict=True):
            strengths = postings.of(around) * _WINDOW
            gain += share * (strengths.max(axis=0) - strengths[0])
        return gain

    def _session_terms(self, keys: Keys) -> Scores:
        """The share of the query's terms that only other memories of its session have."""
        sessions, gain = self._links.sessions_of(keys), np.zeros(len(keys), np.float32)
        for postings, share in zip(self._keywords.postings, self._keywords.shares, strict=True):
            has_term = np.zeros(len(self._allowed), np.bool_)
            has_term[self._links.sessions_of(postings.keys)] = True
            gain += share * (has_term[sessions] - np.minimum(postings.of(keys), 1))
        return gain

    def _session_lead(self, keys: Keys, scores: Scores) -> Scores:
        """How far the best of its session is ahead of each."""
        places = np.unique(self._links.sessions_of(keys), return_inverse=True)[1]
        best = np.zeros(len(keys), np.float32)
        np.maximum.at(best, places, scores)
        lead: Scores = best[places] - scores
        return lead


def _coherence(call: Call, around: Keys) -> float:
    vectors = call.indexes.semantic.vectors
    if vectors is None:
        return _UNKNOWN_COHERENCE
    cosines = vectors.pair_similarities(np.tile(around[0], 2), around[1:3].ravel())
    if not len(cosines):
        return _UNKNOWN_COHERENCE
    return float(
        np.interp(cosines.mean(), (_UNRELATED_NEIGHBOURS, _RELATED_NEIGHBOURS), (_LEAST_COHERENCE, 1))
    )
