"""Which memories bear on a prompt. Recall gives the best that it has; this must mostly give nothing.

The constants were fitted on bench/prompts.json.
"""

import numpy as np

from vault.features.injection.memories import OpenMemories
from vault.features.recall.modes.text import best_places
from vault.features.recall.ranking import Hit
from vault.indexes.catalog import Scores

BAR = 0.46
_BELOW_BEST = 0.12
_RARE_WORD = 0.12
_MOST_RARE_WORDS = 2
_USUAL_TERMS = 6
_ALL_WORDS = 0.45
_CANDIDATES = 20


def scored(memories: OpenMemories, terms: list[str], vector: Scores | None) -> list[Hit]:
    """The nearest memories, best first: by cosine, plus a little for each rare word that they share."""
    indexes, allowed = memories.call.indexes, memories.allowed
    rare, shared = np.zeros((2, len(allowed)), np.float32)
    for postings in indexes.keywords.search(terms, allowed, personal=False):
        rare[postings.keys] += max(len(postings.keys), 1) ** -0.5
        shared[postings.keys] += 1
    keys, vectors = best_places(rare, _CANDIDATES), indexes.semantic.vectors
    meaning: Scores = np.zeros(len(keys))
    if vector is not None and vectors is not None:
        keys = np.union1d(keys, vectors.search(vector, _CANDIDATES, allowed)[0])
        meaning = vectors.similarities(vector, keys)
    # Where there is no vector, the share of the prompt's words stands in.
    meaning = np.where(meaning == 0, _ALL_WORDS * shared[keys] / len(terms), meaning)
    # A long prompt shares some word with many memories by chance.
    words = rare[keys] * min(1, _USUAL_TERMS / len(terms)) ** 0.5
    scores = meaning + _RARE_WORD * np.minimum(words, _MOST_RARE_WORDS)
    return [Hit(int(keys[place]), float(scores[place])) for place in best_places(scores, _CANDIDATES)]


def chosen(near: list[Hit]) -> list[Hit]:
    return [hit for hit in near if hit.score >= max(BAR, near[0].score - _BELOW_BEST)]
