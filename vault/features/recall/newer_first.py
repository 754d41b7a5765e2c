"""Puts the newer of two closely related results first."""

from collections.abc import Callable
from dataclasses import replace

from vault.access.call import Call
from vault.features.memory.successors import Pair, pairs_among
from vault.features.recall.ranking import Hit

COMPARED = 10
"""The best so many are compared whatever the page, so that pages neither skip nor repeat."""
_SHARE_OF_SCORE = 0.4


def newer_first(call: Call, hits: list[Hit], *, keep_order: bool = False) -> list[Hit]:
    """The same hits, with `newer` where there is evidence. Each place keeps its score."""
    best = {hit.key: hit for hit in hits[:COMPARED]}
    if len(best) < 2:
        return hits
    nodes = call.graph.nodes.by_keys(best)
    pairs = {(pair.older.key, pair.newer.key): pair for pair in pairs_among(call, nodes)}
    # Oldest first, so the newest has the last word.
    marks = {older.key: newer.id for older, newer, judged in pairs.values() if judged.why}

    def passes(newer: int, older: int) -> bool:
        pair = pairs.get((older, newer))
        if pair is None or pair.judged.why:
            return pair is not None
        return _may_pass(pair, best) and pair.judged.is_close

    fixed = {node.key for node in nodes if keep_order or node.pinned or node.is_rule}
    ordered = [
        replace(best[key], score=hit.score, newer=marks.get(key))
        for key, hit in zip(_ordered(list(best), passes, fixed), hits, strict=False)
    ]
    return ordered + hits[COMPARED:]


def _may_pass(pair: Pair, hits: dict[int, Hit]) -> bool:
    """Likeness alone does not outweigh a far better answer, more importance, or a skill's record."""
    older, newer, _ = pair
    answers = hits[newer.key].score >= _SHARE_OF_SCORE * hits[older.key].score
    return answers and newer.importance >= older.importance and not (older.successes or newer.failures)


def _ordered(keys: list[int], passes: Callable[[int, int], bool], fixed: set[int]) -> list[int]:
    """The keys in their order, but each after those that pass it. A `fixed` one never loses its place."""
    order: list[int] = []

    def place(key: int) -> None:
        if key not in order:
            for other in keys:
                if key not in fixed and other not in order and passes(other, key):
                    place(other)
            order.append(key)

    for key in keys:
        place(key)
    for rank, key in enumerate(keys):
        if key in fixed and order.index(key) > rank:
            order.remove(key)
            order.insert(rank, key)
    return order
