"""Which memories bear on a prompt. Recall gives the best that it has; this must mostly give nothing.

The constants were fitted on the two tuning sets of bench/prompts.py.
"""

import math

import numpy as np

from vault.features.injection.memories import OpenMemories
from vault.features.recall.modes.text import best_places
from vault.features.recall.ranking import Hit
from vault.indexes.catalog import Keys, Mask, Scores
from vault.indexes.vectors.index import VectorIndex

_LOWEST_BAR, _HIGHEST_BAR = 0.32, 0.46
_FEW_MEMORIES = 70
_RISE = 0.035
_BELOW_BEST = 0.09
_RARE_WORD = 0.08
_MOST_RARE_WORDS = 2
_USUAL_TERMS = 6
_CANDIDATES = 20
_SAMPLE = 512
_SHRINKAGE = 20
"""Keeps the mean of a few memories near zero: it says little of what the vault is about."""


def bar(memories: OpenMemories) -> float:
    """The more memories there are, the nearer the nearest is by chance."""
    many = max(int(np.count_nonzero(memories.allowed)) / _FEW_MEMORIES, 1)
    return min(_LOWEST_BAR + _RISE * math.log(many), _HIGHEST_BAR)


def scored(memories: OpenMemories, terms: list[str], vector: Scores | None) -> list[Hit]:
    """The nearest memories, best first: by meaning, plus a little for each rare word that they share."""
    indexes, allowed = memories.call.indexes, memories.allowed
    rare, shared = np.zeros((2, len(allowed)), np.float32)
    for postings in indexes.keywords.search(terms, allowed, personal=False):
        rare[postings.keys] += max(len(postings.keys), 1) ** -0.5
        shared[postings.keys] += 1
    keys, vectors = best_places(rare, _CANDIDATES), indexes.semantic.vectors
    meaning: Scores = np.zeros(len(keys))
    if vector is not None and vectors is not None:
        keys = np.union1d(keys, vectors.search(vector, _CANDIDATES, allowed)[0])
        meaning = _meaning(vectors, vector, keys, allowed)
    # Where there is no vector, the share of the prompt's words stands in.
    meaning = np.where(meaning == 0, bar(memories) * shared[keys] / len(terms), meaning)
    # A long prompt shares some word with many memories by chance.
    words = rare[keys] * min(1, _USUAL_TERMS / len(terms)) ** 0.5
    scores = meaning + _RARE_WORD * np.minimum(words, _MOST_RARE_WORDS)
    return [Hit(int(keys[place]), float(scores[place])) for place in best_places(scores, _CANDIDATES)]


def chosen(near: list[Hit], least: float) -> list[Hit]:
    return [hit for hit in near if hit.score >= max(least, near[0].score - _BELOW_BEST)]


def _meaning(vectors: VectorIndex, prompt: Scores, keys: Keys, allowed: Mask) -> Scores:
    """The cosine, plus the prompt's mean cosine with all memories, less the memory's; 0 without a vector.

    A prompt far from the vault's subjects seldom has a memory, and a memory near everything says little.
    """
    every = np.flatnonzero(allowed)
    sample = every[:: len(every) // _SAMPLE + 1]
    others, own = vectors.first_chunks(sample), vectors.first_chunks(keys)
    total, count = others.sum(axis=0), np.count_nonzero(others.any(axis=1))
    lean = (prompt @ total - (own @ total - np.isin(keys, sample))) / (count + _SHRINKAGE)
    return np.where(own.any(axis=1), vectors.similarities(prompt, keys) + lean, 0)
