"""Nearest-neighbour search over the nodes' vectors, in memory."""

from vault.indexes.vectors.index import VectorIndex
from vault.indexes.vectors.matrix import pack

__all__ = ["VectorIndex", "pack"]
