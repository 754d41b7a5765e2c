"""Merges the modes: a weighted sum of their normalised scores."""

from dataclasses import dataclass, field

import numpy as np

from vault.call import Call
from vault.model.vocabulary import Fate, Mode
from vault.retrieval.catalog import Keys, Mask, Scores
from vault.retrieval.terms import query_terms

_CANDIDATES = 100
_WEIGHTS = {Mode.KEYWORD: 0.5, Mode.SEMANTIC: 0.5}
# Unrelated sentences score about this much with MiniLM.
_UNRELATED_COSINE = 0.15
_DORMANT_FACTOR = 0.7
_ENTITY_FACTOR = 0.6


@dataclass(frozen=True)
class Ranked:
    key: int
    score: float = 0.0
    modes: list[Mode] = field(default_factory=list)


def best_keys(scores: Scores, count: int) -> Keys:
    """The highest positive scores, best first; of equals, the newest."""
    keys = np.flatnonzero(scores > 0)
    if len(keys) > count:
        values = scores[keys]
        keys = keys[values >= np.partition(values, -count)[-count]]
    return keys[np.lexsort((-keys, -scores[keys]))][:count]


def rank(
    call: Call, query: str, vector: Scores | None, modes: set[Mode], allowed: Mask, count: int
) -> list[Ranked]:
    engine, catalog = call.engine, call.engine.catalog
    depth = max(count, _CANDIDATES)
    by_mode = {mode: np.zeros(len(catalog), np.float32) for mode in _WEIGHTS}
    if Mode.KEYWORD in modes:
        for postings in engine.keywords.search(query_terms(query), allowed, personal=not call.gate.redacts):
            by_mode[Mode.KEYWORD][postings.keys] += postings.scores
    if vector is not None and (vectors := engine.semantic.vectors) is not None:
        keys = np.union1d(vectors.search(vector, depth, allowed)[0], best_keys(by_mode[Mode.KEYWORD], depth))
        by_mode[Mode.SEMANTIC][keys] = np.maximum(vectors.similarities(vector, keys) - _UNRELATED_COSINE, 0)
    total = np.zeros(len(catalog), np.float32)
    for mode, scores in by_mode.items():
        if (best := scores.max()) > 0:
            total += scores * (_WEIGHTS[mode] / best)
    total[catalog.due(call.now, Fate.DORMANT)] *= _DORMANT_FACTOR
    total *= catalog.relevance
    total[~catalog.is_fact] *= _ENTITY_FACTOR
    return [
        Ranked(
            key, round(float(total[key]), 4), [mode for mode, scores in by_mode.items() if scores[key] > 0]
        )
        for key in best_keys(total, count).tolist()
    ]
