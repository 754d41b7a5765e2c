"""Nearest-neighbour search over the nodes' vectors, in memory."""

from vault.retrieval.vectors.index import VectorIndex
from vault.retrieval.vectors.matrix import pack

__all__ = ["VectorIndex", "pack"]
