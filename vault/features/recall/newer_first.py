"""Puts the newer of two closely related results first."""

from dataclasses import replace

from vault.access.call import Call
from vault.features.memory.successors import pairs_among
from vault.features.recall.ranking import Hit
from vault.model.graph import Node

COMPARED = 10
"""The best so many are compared whatever the page, so that pages neither skip nor repeat."""
_SHARE_OF_SCORE = 0.4


def newer_first(call: Call, hits: list[Hit], *, keep_order: bool = False) -> list[Hit]:
    """The same hits, with `newer` where there is evidence. Each place keeps its score."""
    best = {hit.key: hit for hit in hits[:COMPARED]}
    if len(best) < 2:
        return hits
    nodes = call.graph.nodes.by_keys(best)
    ahead: dict[int, list[int]] = {key: [] for key in best}
    marks: dict[int, str] = {}
    # Oldest first, so the newest has the last word.
    for older, newer, judged in pairs_among(call, nodes):
        if judged.why:
            marks[older.key] = newer.id
        if judged.why or (judged.is_close and _may_pass(newer, older, best)):
            ahead[older.key].append(newer.key)
    fixed = {node.key for node in nodes if keep_order or node.pinned or node.is_rule}
    ordered = [
        replace(best[key], score=hit.score, newer=marks.get(key))
        for key, hit in zip(_ordered(ahead, fixed), hits, strict=False)
    ]
    return ordered + hits[COMPARED:]


def _may_pass(newer: Node, older: Node, hits: dict[int, Hit]) -> bool:
    """Likeness alone does not outweigh a far better answer, more importance, or a skill's record."""
    answers = hits[newer.key].score >= _SHARE_OF_SCORE * hits[older.key].score
    return answers and newer.importance >= older.importance and not (older.successes or newer.failures)


def _ordered(ahead: dict[int, list[int]], fixed: set[int]) -> list[int]:
    """The keys in their order, but each after those `ahead` of it. A `fixed` one never loses its place."""
    order: list[int] = []

    def place(key: int) -> None:
        if key not in order:
            for other in ahead:
                if other in ahead[key] and key not in fixed:
                    place(other)
            order.append(key)

    for key in ahead:
        place(key)
    for rank, key in enumerate(ahead):
        if key in fixed and order.index(key) > rank:
            order.remove(key)
            order.insert(rank, key)
    return order
