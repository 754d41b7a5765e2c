"""Finds the disputed and the stale among a bounded number of facts. It changes nothing."""

from collections.abc import Iterator

import numpy as np

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.access.marks import evidence_id
from vault.access.scope import own_stores
from vault.features.inbox.stale import stale_reasons
from vault.features.learning import current
from vault.features.memory.successors import LINKED, Pair, disputes_in, predecessors
from vault.indexes.catalog import Mask
from vault.model.graph import CONTRADICTS, Node
from vault.operations.inbox import FACTS_A_CALL, Dispute, DoubtedFact, Doubts, DoubtsRequest, StaleFact

_COMPARED_A_STEP = 20

_Disputed = dict[tuple[int, int], str]
"""Why two facts may replace each other, by the keys of the older and the newer."""


def doubts(call: Call, request: DoubtsRequest) -> Doubts:
    with call.db.reading():
        spaces = {space.id for space in own_stores(call, request)}
        allowed = _current_facts(call, spaces)
        if request.ids is None:
            keys = np.flatnonzero(allowed[: request.before])
            keys = keys[keys > request.after]
            chosen, left = keys[-FACTS_A_CALL:].tolist(), max(len(keys) - FACTS_A_CALL, 0)
        else:
            chosen, left = sorted(n.key for n in call.graph.nodes.by_ids(request.ids) if allowed[n.key]), 0
        facts = [node for node in call.gate.visible(call.graph.nodes.by_keys(chosen)) if not node.slot]
    if facts:
        call.indexes.semantic.catch_up(spaces, call.caller.agent)
    disputed = _disputed(call, facts)
    reasons, notes = stale_reasons(call, facts)
    with call.db.reading():
        call.refresh()
        allowed = _current_facts(call, {space.id for space in call.gate.spaces()})
        named = {*reasons, *(key for pair in disputed for key in pair)}
        nodes = call.gate.admit(call.graph.nodes.by_keys(k for k in named if allowed[k]), as_use=False)
        shown = {node.key: _fact(call, node) for node in nodes}
    return Doubts(
        disputes=[
            Dispute(older=shown[older], newer=shown[newer], why=why)
            for (older, newer), why in disputed.items()
            if older in shown and newer in shown
        ],
        stale=[
            StaleFact(fact=shown[key], reasons=said, evidence=[evidence_id(call, one) for one in said])
            for key, said in reasons.items()
            if key in shown
        ],
        examined=[node.id for node in facts],
        span=(chosen[0], chosen[-1]) if chosen else None,
        left=left,
        notes=notes,
    )


def _current_facts(call: Call, spaces: set[str]) -> Mask:
    return current(call, spaces) & call.indexes.catalog.is_fact


def _disputed(call: Call, facts: list[Node]) -> _Disputed:
    """Each fact is held against all the older ones of its store: no other can it replace."""
    replaced: list[list[Pair]] = []
    linked: _Disputed = {}
    for start in range(0, len(facts), _COMPARED_A_STEP):
        some = facts[start : start + _COMPARED_A_STEP]
        with call.db.reading():
            call.refresh()
            stores = {
                space: _current_facts(call, set(call.graph.one_store(call.graph.spaces[space])))
                for space in {node.space for node in some}
            }
            replaced += [predecessors(call, node, stores[node.space]) for node in some]
            linked |= dict.fromkeys(_linked(call, some, stores), LINKED)
    return {(older.key, newer.key): why for older, newer, why in disputes_in(replaced)} | linked


def _linked(call: Call, facts: list[Node], stores: dict[str, Mask]) -> Iterator[tuple[int, int]]:
    if CONTRADICTS not in call.indexes.links.types:
        return
    keys = [node.key for node in facts]
    for edge in call.graph.relations.of_type(CONTRADICTS, touching=keys):
        ends = call.graph.nodes.by_keys({edge.source_key, edge.target_key})
        if len(ends) == 2 and edge.is_valid(call.now):
            older, newer = sorted(ends, key=lambda node: (node.happened_at, node.key))
            if newer.key in keys and stores[newer.space][older.key] and not older.holds_with(newer):
                yield older.key, newer.key


def _fact(call: Call, node: Admitted) -> DoubtedFact:
    return DoubtedFact(
        id=node.id,
        text=node.text,
        store=call.graph.label(call.graph.spaces[node.space]),
        by=node.author,
        at=node.happened_at,
        is_rule=node.is_rule,
    )
