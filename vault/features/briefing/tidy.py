"""Lists what to drop or settle, with the commands that do it. It changes nothing."""

import shlex
from collections.abc import Iterator
from itertools import islice

import numpy as np

from vault.access.call import Call
from vault.features.briefing.conflicts import Rivals
from vault.features.briefing.reading import Reading
from vault.features.memory.durability import MOST_CHARACTERS, MOST_FACTS, WHAT, is_history, transient
from vault.model.graph import CONTRADICTS, Node
from vault.model.vocabulary import State
from vault.operations.briefing import Contradiction, Droppable, Overgrown, TidyRequest, Untidy

_READ_A_STEP = 100
_MOST_IN_A_COMMAND = 100

Reasons = dict[int, str]
"""By a fact's key."""


def tidy(call: Call, request: TidyRequest) -> Untidy:
    stale, passing, rivals = _examine(call, request)
    with call.db.transaction(durable=False):
        call.refresh()
        reading = Reading(call, request)
        repeats = {key: first for key, first in rivals.repeats if key not in stale and key not in passing}
        firsts = {node.key: node.id for node in reading.nodes(islice(repeats.values(), request.limit))}
        duplicates = {key: f"it repeats {firsts.get(first, 'another')}" for key, first in repeats.items()}
        dropped = stale.keys() | passing.keys() | duplicates.keys()
        disputes = {
            (min(a, b), max(a, b)): why for why, a, b in rivals.disputes() if not {a, b} & dropped
        } | _linked(reading)
        overgrown = list(_overgrown(reading, dropped))
        found = {"stale": stale, "duplicates": duplicates, "transient": passing}
        totals = {name: len(reasons) for name, reasons in found.items()}
        totals |= {"overgrown": len(overgrown), "contradictions": len(disputes)}
        return Untidy(
            **{name: _droppable(reading, reasons, request.limit) for name, reasons in found.items()},
            overgrown=overgrown[: request.limit],
            contradictions=list(islice(_contradictions(reading, disputes), request.limit)),
            left_out={name: total - request.limit for name, total in totals.items() if total > request.limit},
        )


def _examine(call: Call, request: TidyRequest) -> tuple[Reasons, Reasons, Rivals]:
    """Reads every fact, a few at a time, so that other callers are not held up."""
    contradicted: Reasons = {}
    dormant: Reasons = {}
    passing: Reasons = {}
    rivals = Rivals()
    with call.db.transaction(durable=False):
        reading = Reading(call, request)
        keys = np.flatnonzero(
            reading.allowed & call.indexes.catalog.is_fact & call.indexes.catalog.recallable
        )
    for start in range(0, len(keys), _READ_A_STEP):
        with call.db.transaction(durable=False):
            nodes = [node for node in reading.nodes(keys[start : start + _READ_A_STEP]) if not node.slot]
            comparable = [n for n in nodes if not (n.sealed or is_history(n)) and _is_whole(call, n)]
            for node in nodes:
                if live := reading.contradicted(node):
                    contradicted[node.key] = f"git contradicts it: {live}"
                elif reason := transient(call, node):
                    passing[node.key] = f"it records {WHAT[reason]}"
                elif node.state(call.now) is State.DORMANT:
                    dormant[node.key] = f"nobody has used it since {node.used_at:%Y-%m-%d}"
        for node in comparable:
            rivals.add(node)
    return contradicted | dormant, passing, rivals


def _is_whole(call: Call, node: Node) -> bool:
    """Two texts that differ only in what is redacted would look alike."""
    return not (call.gate.redacts and "[REDACTED" in node.text)


def _admitted(reading: Reading, keys: list[int]) -> list[Node]:
    nodes = reading.call.graph.nodes.by_keys(reading.among_allowed(keys).tolist())
    return reading.call.gate.admit(nodes, as_use=False)


def _droppable(reading: Reading, reasons: Reasons, limit: int) -> list[Droppable]:
    return [
        Droppable(**dict(reading.fact(node)), why=reasons[node.key], command=_forget([node]))
        for node in _admitted(reading, list(islice(reasons, limit)))
    ]


def _linked(reading: Reading) -> dict[tuple[int, int], str]:
    services = reading.call.services
    if CONTRADICTS not in services.indexes.links.types:
        return {}
    return {
        (min(ends), max(ends)): "they are linked as contradicting"
        for edge in services.graph.edges.where("type = ? AND NOT removed", (CONTRADICTS,))
        if edge.is_valid(reading.call.now)
        and len(reading.among_allowed(ends := (edge.source_key, edge.target_key))) == len(ends)
    }


def _contradictions(reading: Reading, disputes: dict[tuple[int, int], str]) -> Iterator[Contradiction]:
    for keys, why in disputes.items():
        nodes = _admitted(reading, list(keys))
        if len(nodes) == len(keys):
            older, newer = sorted(nodes, key=lambda node: node.happened_at)
            yield Contradiction(
                why=why, older=reading.fact(older), newer=reading.fact(newer), command=_forget([older])
            )


def _overgrown(reading: Reading, dropped: set[int]) -> Iterator[Overgrown]:
    """Its command drops what is listed anyway, then the least important and oldest, until it is compact."""
    sizes = reading.call.indexes.catalog.size
    for entity in reading.current_entities():
        keys = sorted(reading.weightiest(reading.facts_about(entity)).tolist(), key=dropped.__contains__)
        kept = min(int(np.count_nonzero(np.cumsum(sizes[keys]) <= MOST_CHARACTERS)), MOST_FACTS)
        if kept < len(keys) and _admitted(reading, [entity.key]):
            place = reading.place(entity)
            flags = {"about": entity.text, **place, "limit": len(keys), "budget-tokens": 100_000}
            yield Overgrown(
                name=entity.text,
                **place,
                facts=len(keys),
                characters=int(sizes[keys].sum()),
                review=shlex.join(["lockleaf", "recall", *(f"--{name}={v}" for name, v in flags.items())]),
                command=_forget(reading.nodes(keys[kept:][-_MOST_IN_A_COMMAND:])),
            )


def _forget(nodes: list[Node]) -> str:
    return " && ".join(f"lockleaf forget {node.id}" for node in nodes)
