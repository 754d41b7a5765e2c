"""Finds facts that repeat each other. The wording, every field and the model must all agree."""

from collections import defaultdict
from datetime import timedelta

import numpy as np

from vault.access.call import Call
from vault.access.merging import merge, was_unmerged
from vault.maintenance.gc.gc_pass import GcPass, Steps
from vault.model.graph import Node
from vault.model.vocabulary import State, Tier
from vault.operations.gc import Merge
from vault.text.same_statement import gist, says_the_same

_READ_A_STEP = 25
_MOST_RIVALS = 16
_MOST_LISTED = 1000
# Any other field must be equal, so one that is added later keeps facts apart until it is named here.
_MAY_DIFFER = {
    *("id", "text", "about", "tags", "sessions", "metadata", "category", "importance"),
    *("author", "agents", "created_at", "updated_at"),
}


class Duplicates:
    """Keeps a hash of each fact's gist in memory, so that a run reads only the facts that are new."""

    def __init__(self) -> None:
        self._read_up_to = 0
        self._first_with: dict[int, int] = {}
        self._repeats: defaultdict[int, list[int]] = defaultdict(list)

    def merge_all(self, gc_pass: GcPass) -> Steps:
        if not gc_pass.services.policy.gc.deduplicate:
            return
        while self._read_more(gc_pass):
            yield
        for digest, repeats in self._repeats.items():
            keys = [
                key
                for key in (self._first_with[digest], *repeats)
                if gc_pass.services.indexes.catalog.label[key]
            ]
            rivals: list[int] = []
            for key in keys if len(keys) > 1 else ():
                with gc_pass.services.db.transaction(durable=False):
                    rivals = _settle(gc_pass, key, rivals)[-_MOST_RIVALS:]
                yield

    def _read_more(self, gc_pass: GcPass) -> bool:
        graph = gc_pass.services.graph
        with gc_pass.services.db.transaction(durable=False):
            nodes = graph.nodes.after(self._read_up_to, _READ_A_STEP)
        for node in nodes:
            if gc_pass.services.indexes.catalog.is_fact[node.key] and not (node.sealed or node.session_id):
                digest = hash((gist(node.text), _occasion(node)))
                if self._first_with.setdefault(digest, node.key) != node.key:
                    self._repeats[digest].append(node.key)
            self._read_up_to = node.key
        return len(nodes) == _READ_A_STEP


def _settle(gc_pass: GcPass, key: int, rivals: list[int]) -> list[int]:
    """Merges a fact with the first of its older rivals that it repeats. Returns those that remain."""
    call, nodes = gc_pass.as_caller(), gc_pass.services.graph.nodes
    node = next((node for node in nodes.by_keys([key]) if _may_merge(call, node)), None)
    if node is None:
        return rivals
    for rival in nodes.by_keys(rivals):
        if _agree(rival, node) and _are_similar(call, rival, node) and _may_merge(call, rival):
            survivor, duplicate = (node, rival) if _lifespan(node) > _lifespan(rival) else (rival, node)
            if not gc_pass.report.dry_run:
                merge(gc_pass.as_keeper(), duplicate, survivor)
            gc_pass.report.merged += 1
            if len(gc_pass.report.merges) < _MOST_LISTED:
                gc_pass.report.merges.append(Merge(id=duplicate.id, into=survivor.id))
            return [survivor.key if other == rival.key else other for other in rivals]
    return [*rivals, key]


def _occasion(node: Node) -> tuple[object, ...]:
    """The same words are another memory when said of something else, or in another episode."""
    episode = (*node.sessions[:1], node.happened_at.date()) if node.tier is Tier.EPISODIC else ()
    return node.space, node.tier, node.at, frozenset(node.about), episode


def _may_merge(call: Call, node: Node) -> bool:
    is_current = node.superseded_at is None and node.state(call.now) is not State.ARCHIVED
    is_free = not (node.sealed or node.confirmed)
    return is_current and is_free and call.gate.may_match(node) and not was_unmerged(call, node)


def _agree(first: Node, second: Node) -> bool:
    shared = first.metadata.keys() & second.metadata.keys()
    return (
        _occasion(first) == _occasion(second)
        and first.fate is second.fate
        and first.model_dump(exclude=_MAY_DIFFER) == second.model_dump(exclude=_MAY_DIFFER)
        and all(repr(first.metadata[name]) == repr(second.metadata[name]) for name in shared)
        and says_the_same(first.text, second.text)
    )


def _are_similar(call: Call, first: Node, second: Node) -> bool:
    vectors = call.indexes.semantic.vectors
    if vectors is None or (ours := vectors.vector(first.key)) is None:
        return False
    theirs = vectors.vector(second.key)
    return theirs is not None and float(np.dot(ours, theirs)) >= call.policy.gc.duplicate_similarity


def _lifespan(node: Node) -> timedelta:
    return timedelta.max if node.expires_at is None else node.expires_at - node.used_at
