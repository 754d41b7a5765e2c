"""Finds the pairs of facts that `succession` is asked about. Call these in a transaction.

Only what the caller may read is compared, and only as the caller may see it. What enters a reply must still
be admitted.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from vault.access.call import Call
from vault.features.memory.durability import is_history
from vault.indexes.catalog import Mask
from vault.model.graph import Node
from vault.model.vocabulary import NodeType
from vault.text.language.terms import query_terms
from vault.text.succession import LEAST_COSINE, Succession, Wording, succession

LINKED = "they are linked as contradicting"
_CANDIDATES = 6
_MOST_REPLACED = 2
"""More values than this under one wording are a series, not a dispute."""


class Pair(NamedTuple):
    older: Node
    newer: Node
    judged: Succession


def pairs_among(call: Call, nodes: Iterable[Node]) -> list[Pair]:
    """The similar pairs among a few memories, such as a page of results."""
    facts = sorted(_comparable(call, nodes), key=lambda fact: (fact.node.happened_at, fact.node.key))
    vectors = call.indexes.semantic.vectors
    cosines = vectors.cosines_among(fact.node.key for fact in facts) if vectors else {}
    return [
        pair
        for older, newer in combinations(facts, 2)
        for pair in _judged(call, older, newer, cosines.get((older.node.key, newer.node.key)))
    ]


def predecessors(call: Call, node: Node, among: Mask) -> list[Pair]:
    """The older facts that are similar to this one, those that it most likely replaces first."""
    return _best_first(
        pair
        for fact in _comparable(call, [node])
        for other, cosine in _nearest(call, fact, among & _are_before(call, node))
        for pair in _judged(call, other, fact, cosine)
    )


def successors(call: Call, node: Node, among: Mask) -> list[Pair]:
    """The newer facts that are similar to this one, those that most likely replace it first."""
    later = among & ~_are_before(call, node)
    later[node.key] = False
    return _best_first(
        pair
        for fact in _comparable(call, [node])
        for other, cosine in _nearest(call, fact, later)
        for pair in _judged(call, fact, other, cosine)
    )


def disputes_in(found: Iterable[list[Pair]]) -> list[tuple[Node, Node, str]]:
    """From the `predecessors` of facts, oldest first: each older fact, the last to replace it, and why."""
    replaced = [[pair for pair in pairs if pair.judged.why] for pairs in found]
    series = {
        node.key
        for pairs in replaced
        if len(pairs) > _MOST_REPLACED
        for pair in pairs
        for node in (pair.older, pair.newer)
    }
    latest = {pair.older.key: pair for pairs in replaced for pair in pairs}
    return [
        (older, newer, judged.why)
        for older, newer, judged in latest.values()
        if judged.why and older.key not in series
    ]


def _comparable(call: Call, nodes: Iterable[Node]) -> list[Wording]:
    """A stub says too little to compare, and what happened stays true."""
    return [
        Wording(node)
        for node in call.gate.visible(nodes)
        if node.type is NodeType.FACT and not (node.sealed or node.slot or is_history(node))
    ]


def _are_before(call: Call, node: Node) -> Mask:
    at = call.indexes.catalog.at
    before: Mask = at < at[node.key]
    before[: node.key] |= at[: node.key] == at[node.key]
    return before


def _nearest(call: Call, fact: Wording, among: Mask) -> list[tuple[Wording, float | None]]:
    """By meaning, and by keyword while any vector is lacking."""
    among = among & call.indexes.catalog.is_fact
    if not among.any():
        return []
    semantic = call.indexes.semantic
    vectors = semantic.vectors
    vector = vectors.vector(fact.node.key) if vectors else None
    cosines: dict[int, float | None] = {}
    if vectors and vector is not None:
        found = zip(*vectors.search(vector, _CANDIDATES, among), strict=True)
        cosines = {int(key): float(cosine) for key, cosine in found if cosine >= LEAST_COSINE}
    if vector is None or semantic.serving.waiting or semantic.serving.failed:
        for key in _by_keyword(call, fact, among):
            if vector is None or not vectors or key not in vectors:
                cosines[key] = None
    others = _comparable(call, call.graph.nodes.by_keys(cosines))
    return [(other, cosines[other.node.key]) for other in others]


def _by_keyword(call: Call, fact: Wording, among: Mask) -> list[int]:
    scores = np.zeros(len(among), np.float32)
    for postings in call.indexes.keywords.search(query_terms(fact.words.text), among, personal=False):
        scores[postings.keys] += postings.rarity * postings.strengths
    keys = np.flatnonzero(scores)
    return list(keys[np.argsort(scores[keys], kind="stable")[-_CANDIDATES:]].tolist())


def _judged(call: Call, older: Wording, newer: Wording, cosine: float | None) -> list[Pair]:
    if (cosine is not None and cosine < LEAST_COSINE) or not _may_overrule(call, newer.node, older.node):
        return []
    if older.node.holds_with(newer.node):
        return []
    judged = succession(older, newer, cosine)
    return [Pair(older.node, newer.node, judged)] if judged else []


def _may_overrule(call: Call, newer: Node, older: Node) -> bool:
    """A project's fact is not outdated by another project's, nor by a global one."""
    if newer.space == older.space:
        return True
    ours, theirs = (call.graph.spaces[node.space].project for node in (older, newer))
    return ours is None or ours == theirs or theirs in call.graph.directory.members(ours)


def _best_first(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: (not pair.judged.why, -pair.judged.likeness))
