"""Lists what to drop or settle, with the commands that do it. It changes nothing."""

import shlex
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.features.briefing.memories import CurrentMemories
from vault.features.briefing.repeats import RepeatFinder
from vault.features.memory.durability import MOST_CHARACTERS, MOST_FACTS, is_history, passing_state
from vault.features.memory.successors import LINKED, Pair, disputes_in, predecessors
from vault.model.graph import CONTRADICTS, Node
from vault.model.vocabulary import State
from vault.operations.briefing import Contradiction, Droppable, Overgrown, TidyRequest, Untidy

_READ_A_STEP = 100
_MOST_IN_A_COMMAND = 100
_COMPARED_A_STEP = 20
_MOST_COMPARED = 2000

Reasons = dict[int, str]
"""By a fact's key."""


def tidy(call: Call, request: TidyRequest) -> Untidy:
    stale, passing, finder = _examine(call, request)
    changes = _changes(call, request, {*stale, *passing, *dict(finder.repeats)})
    with call.db.reading():
        call.refresh()
        memories = CurrentMemories(call, request)
        repeats = {key: first for key, first in finder.repeats if key not in stale and key not in passing}
        firsts = {node.key: node.id for node in memories.nodes(islice(repeats.values(), request.limit))}
        duplicates = {key: f"it repeats {firsts.get(first, 'another')}" for key, first in repeats.items()}
        dropped = stale.keys() | passing.keys() | duplicates.keys()
        disputes = changes | _linked(memories)
        overgrown = list(_overgrown(memories, dropped))
        found = {"stale": stale, "duplicates": duplicates, "transient": passing}
        totals = {name: len(reasons) for name, reasons in found.items()}
        totals |= {"overgrown": len(overgrown), "contradictions": len(disputes)}
        return Untidy(
            **{name: _droppable(memories, reasons, request.limit) for name, reasons in found.items()},
            overgrown=overgrown[: request.limit],
            contradictions=list(islice(_contradictions(memories, disputes), request.limit)),
            left_out={name: total - request.limit for name, total in totals.items() if total > request.limit},
        )


def _examine(call: Call, request: TidyRequest) -> tuple[Reasons, Reasons, RepeatFinder]:
    """Reads every fact, a few at a time, so that other callers are not held up."""
    contradicted: Reasons = {}
    dormant: Reasons = {}
    passing: Reasons = {}
    finder = RepeatFinder()
    with call.db.reading():
        memories = CurrentMemories(call, request)
        keys = np.flatnonzero(
            memories.allowed & call.indexes.catalog.is_fact & call.indexes.catalog.recallable
        )
    for start in range(0, len(keys), _READ_A_STEP):
        with call.db.reading():
            nodes = [node for node in memories.nodes(keys[start : start + _READ_A_STEP]) if not node.slot]
            comparable = [n for n in nodes if not (n.sealed or is_history(n)) and _is_whole(call, n)]
            for node in nodes:
                if live := memories.contradicted(node):
                    contradicted[node.key] = f"git contradicts it: {live}"
                elif reason := passing_state(call, node):
                    passing[node.key] = reason
                elif node.state(call.now) is State.DORMANT:
                    dormant[node.key] = f"nobody has used it since {node.used_at:%Y-%m-%d}"
        for node in comparable:
            finder.add(node)
    return contradicted | dormant, passing, finder


def _changes(call: Call, request: TidyRequest, dropped: set[int]) -> dict[tuple[int, int], str]:
    """Why one fact seems to replace another, by their keys. The newest are held against all others."""
    with call.db.reading():
        memories = CurrentMemories(call, request)
        keys = np.flatnonzero(memories.allowed & call.indexes.catalog.is_fact)[-_MOST_COMPARED:]
    call.indexes.semantic.catch_up(memories.spaces, call.caller.agent)
    replaced: list[list[Pair]] = []
    for start in range(0, len(keys), _COMPARED_A_STEP):
        with call.db.reading():
            call.refresh()
            memories = CurrentMemories(call, request)
            kept = memories.allowed & ~call.indexes.catalog.mask_of(dropped)
            for node in memories.nodes(key for key in keys[start : start + _COMPARED_A_STEP] if kept[key]):
                among = kept & call.indexes.catalog.in_spaces([node.space])
                replaced.append(predecessors(call, node, among))
    return {
        (min(older.key, newer.key), max(older.key, newer.key)): why
        for older, newer, why in disputes_in(replaced)
    }


def _is_whole(call: Call, node: Node) -> bool:
    """Two texts that differ only in what is redacted would look alike."""
    return not (call.gate.redacts and "[REDACTED" in node.text)


def _admitted(memories: CurrentMemories, keys: list[int]) -> list[Admitted]:
    nodes = memories.call.graph.nodes.by_keys(memories.among_allowed(keys).tolist())
    return memories.call.gate.admit(nodes, as_use=False)


def _droppable(memories: CurrentMemories, reasons: Reasons, limit: int) -> list[Droppable]:
    return [
        Droppable(**dict(memories.fact(node)), why=reasons[node.key], command=_forget([node]))
        for node in _admitted(memories, list(islice(reasons, limit)))
    ]


def _linked(memories: CurrentMemories) -> dict[tuple[int, int], str]:
    if CONTRADICTS not in memories.call.indexes.links.types:
        return {}
    return {
        (min(ends), max(ends)): LINKED
        for edge in memories.call.graph.relations.of_type(CONTRADICTS)
        if edge.is_valid(memories.call.now)
        and len(memories.among_allowed(ends := (edge.source_key, edge.target_key))) == len(ends)
        and not Node.holds_with(*memories.call.graph.nodes.by_keys(ends))
    }


def _contradictions(
    memories: CurrentMemories, disputes: dict[tuple[int, int], str]
) -> Iterator[Contradiction]:
    for keys, why in disputes.items():
        nodes = _admitted(memories, list(keys))
        if len(nodes) == len(keys):
            older, newer = sorted(nodes, key=lambda node: (node.happened_at, node.key))
            # To forget a rule would leave none in its place.
            settle = f"lockleaf remember --id {newer.id} --supersedes {older.id}"
            command = settle if older.is_rule and older.space == newer.space else _forget([older])
            yield Contradiction(
                why=why, older=memories.fact(older), newer=memories.fact(newer), command=command
            )


def _overgrown(memories: CurrentMemories, dropped: set[int]) -> Iterator[Overgrown]:
    """Its command drops what is listed anyway, then the least important and oldest, until it is compact."""
    sizes = memories.call.indexes.catalog.size
    for entity in memories.current_entities():
        keys = sorted(memories.by_importance(memories.facts_about(entity)).tolist(), key=dropped.__contains__)
        kept = min(int(np.count_nonzero(np.cumsum(sizes[keys]) <= MOST_CHARACTERS)), MOST_FACTS)
        if kept < len(keys) and (shown := _admitted(memories, [entity.key])):
            name, place = shown[0].text, memories.place(entity)
            flags = {"about": name, **place, "limit": len(keys), "budget-tokens": 100_000}
            yield Overgrown(
                name=name,
                **place,
                facts=len(keys),
                characters=int(sizes[keys].sum()),
                review=shlex.join(["lockleaf", "recall", *(f"--{flag}={v}" for flag, v in flags.items())]),
                command=_forget(memories.nodes(keys[kept:][-_MOST_IN_A_COMMAND:])),
            )


def _forget(nodes: Iterable[Node]) -> str:
    return " && ".join(f"lockleaf forget {node.id}" for node in nodes)
