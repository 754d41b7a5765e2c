"""Moves stale memories down a ranking."""

from dataclasses import replace

from vault.access.call import Call
from vault.features.recall.ranking import Hit

_BLOCK = 20
"""A hit moves only within its block of ranks, so that every page sees the same order."""
_SHARE_OF_SCORE = 0.5


def whole_blocks(call: Call, count: int) -> int:
    """How many hits `demoted` needs, to give the first `count`."""
    return -(-count // _BLOCK) * _BLOCK if call.marks.is_on else count


def demoted(call: Call, hits: list[Hit]) -> list[Hit]:
    if not call.marks.is_on:
        return hits
    stale = {
        node.key
        for node in call.gate.visible(call.graph.nodes.by_keys(hit.key for hit in hits))
        if call.marks.demotes(node)
    }
    ordered = []
    for start in range(0, len(hits), _BLOCK):
        block = hits[start : start + _BLOCK]
        for place in reversed(range(len(block))):
            if block[place].key in stale:
                hit = block.pop(place)
                hit = replace(hit, score=round(hit.score * _SHARE_OF_SCORE, 4))
                block.insert(place + sum(other.score > hit.score for other in block[place:]), hit)
        ordered += block
    return ordered
