"""The graph mode along every other edge: breadth first from the best hits, fading with each hop."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from math import sqrt

from vault.access.call import Call
from vault.indexes.catalog import Mask
from vault.model.graph import ABOUT, CONTRADICTS, FOLLOWS, MENTIONS, SUPERSEDES
from vault.model.times import parse_time

_KEPT = {"depends_on": 0.7, "elaborates": 0.7, "cause_effect": 0.7, ABOUT: 0.65, MENTIONS: 0.62}
_KEPT_BY_OTHERS = 0.55
_NOT_WALKED = {FOLLOWS, SUPERSEDES, CONTRADICTS}
_HUB = 24
"""More edges of one type and direction than this say nothing about any one of them."""
_UNDIVIDED = 3
_FRONTIER = 12


def walk(call: Call, seeds: dict[int, float], readable: Mask, at: datetime) -> dict[int, float]:
    """What is reached from a seed other than itself, with that seed's score less what the way cost."""
    reached: dict[int, float] = {}
    frontier = {key: (score, key) for key, score in seeds.items()}
    for _ in range(call.policy.retrieval.graph_hops):
        onward: dict[int, tuple[float, int]] = {}
        for here, there, kept in _steps(call, list(frontier), readable, at):
            score, seed = frontier[here]
            if there != seed and score * kept > reached.get(there, 0):
                reached[there] = score * kept
                onward[there] = score * kept, seed
        frontier = dict(sorted(onward.items(), key=lambda item: -item[1][0])[:_FRONTIER])
    return reached


def _steps(call: Call, keys: list[int], readable: Mask, at: datetime) -> Iterator[tuple[int, int, float]]:
    # Hubs are judged on what the caller may read, as far as twice their size tells.
    for hops in call.graph.relations.hops(keys, call.indexes.links.types - _NOT_WALKED, 2 * _HUB):
        rows = [
            (here, there, edge_type, strength)
            for here, there, edge_type, strength, start, end in hops
            if readable[there]
            and (not start or parse_time(start) <= at)
            and (not end or at < parse_time(end))
        ]
        fans = Counter((here, edge_type) for here, _, edge_type, _ in rows)
        for here, there, edge_type, strength in rows:
            if (fan := fans[here, edge_type]) <= _HUB:
                kept = _KEPT.get(edge_type, _KEPT_BY_OTHERS) * (0.75 + strength / 2)
                yield here, there, kept / sqrt(max(fan / _UNDIVIDED, 1))
