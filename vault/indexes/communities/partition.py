"""One store's communities, as last found. It knows nothing of who may read what."""

import threading
from dataclasses import dataclass, field

import numpy as np

from vault.indexes.catalog import Keys, Mask
from vault.indexes.communities import leiden
from vault.indexes.communities.ties import Ties

NONE = -1


@dataclass(frozen=True, eq=False)
class Partition:
    keys: Keys
    """In ascending order."""
    numbers: Keys
    """Each key's community."""
    groups: list[Keys]
    """Each community's keys, the most central first."""
    crossings: Ties
    """The ties between communities."""
    names: dict[tuple[object, ...], str] = field(default_factory=dict)
    """Those worked out so far, by all that went into each."""

    def numbers_of(self, keys: Keys) -> Keys:
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.numbers[places], NONE)

    def members(self, number: int, among: Mask) -> Keys:
        group = self.groups[number]
        return group[among[group]]

    def is_like(self, other: "Partition | None") -> bool:
        return (
            other is not None
            and np.array_equal(self.keys, other.keys)
            and np.array_equal(self.numbers, other.numbers)
        )


def partition_of(ties: Ties, stopping: threading.Event) -> Partition | None:
    """Finds the communities. None if nothing is tied to anything, or the keeper is stopping."""
    if not len(ties):
        return None
    is_tied = np.zeros(int(ties[:, :2].max()) + 1, np.bool_)
    is_tied[ties[:, :2]] = True
    keys = np.flatnonzero(is_tied)
    links = ties.copy()
    links[:, :2] = (np.cumsum(is_tied, dtype=np.int32) - 1)[ties[:, :2]]
    membership = leiden.partition(links.tobytes(), stopping)
    if membership is None:
        return None
    numbers = np.frombuffer(membership, np.int32).astype(np.int64)
    is_within = numbers[links[:, 0]] == numbers[links[:, 1]]
    weights = links[:, 2] * is_within
    centrality = np.bincount(links[:, 0], weights, len(keys)) + np.bincount(links[:, 1], weights, len(keys))
    in_order = keys[np.lexsort((-centrality, numbers))]
    groups = np.split(in_order, np.cumsum(np.bincount(numbers))[:-1])
    return Partition(keys, numbers, groups, ties[~is_within])
