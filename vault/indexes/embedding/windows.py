"""What both runtimes do with a text that is longer than the model reads at once."""

import math

import numpy as np
from numpy.typing import NDArray

MAX_QUERY_CHUNKS = 4
_OVERLAP_TOKENS = 32


def windows(tokens: list[int], size: int) -> list[list[int]]:
    """The fewest overlapping windows that cover the tokens, all of one size."""
    if len(tokens) <= size:
        return [tokens]
    overlap = min(_OVERLAP_TOKENS, size // 2)
    span = len(tokens) - overlap
    step = math.ceil(span / math.ceil(span / (size - overlap)))
    return [tokens[start : start + step + overlap] for start in range(0, span, step)]


def well_formed(text: str) -> str:
    """Tokenizers refuse lone surrogates."""
    return text.encode(errors="replace").decode()


def unit_mean(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    total: NDArray[np.float32] = vectors.sum(axis=0, dtype=np.float32)
    total /= np.linalg.norm(total)
    return total
