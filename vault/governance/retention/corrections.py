"""Which memories each correction hides, and their return when its `ttl` ends."""

from collections import defaultdict
from datetime import datetime
from functools import partial
from heapq import heappop, heappush
from typing import TYPE_CHECKING

import numpy as np

from vault.call import KEEPER, Call
from vault.model.graph import AUTOMATIC, SUPERSEDES, Edge, Node
from vault.storage.database import IN_LIST, as_list

if TYPE_CHECKING:
    from vault.engine import Engine

_SUPERSEDED = f"""SELECT old.key, old.body ->> 'superseded_by' AS correction,
    (SELECT body ->> 'ttl_at' FROM nodes WHERE id = old.body ->> 'superseded_by')
    FROM nodes AS old WHERE old.key {IN_LIST} AND correction NOTNULL"""


class Corrections:
    """It only ever notes candidates, and checks each against the database, so a rollback can't mislead it."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._hidden_by: dict[str, set[int]] = defaultdict(set)
        self._ends: list[tuple[datetime, str]] = []
        keys = np.flatnonzero(engine.catalog.superseded_at != np.inf).tolist()
        for key, correction_id, ttl_at in engine.db.rows(_SUPERSEDED, (as_list(keys),)):
            self._hidden_by[correction_id].add(key)
            if ttl_at:
                heappush(self._ends, (datetime.fromisoformat(ttl_at), correction_id))

    def watch(self, old: Node | None, new: Node | None) -> None:
        if new is None:
            return
        if new.superseded_by and new.superseded_by != (old and old.superseded_by):
            self._hidden_by[new.superseded_by].add(new.key)
            self._note_end(self._engine.graph.nodes.get(new.superseded_by))
        if new.id in self._hidden_by and new.ttl_at != (old and old.ttl_at):
            self._note_end(new)

    def originals(self, correction_id: str) -> list[Node]:
        """What it supersedes, even if it has been purged. They have not passed the gate."""
        candidates = self._engine.graph.nodes.by_keys(sorted(self._hidden_by.get(correction_id, ())))
        return [node for node in candidates if node.superseded_by == correction_id]

    def settle(self) -> bool:
        """Ends each correction whose `ttl` has passed. It comes before every request, and leaves no work."""
        engine = self._engine
        if not self._is_due():
            return False
        with engine.db.transaction():
            while self._is_due():
                end, correction_id = due = heappop(self._ends)
                engine.db.on_rollback(partial(heappush, self._ends, due))
                correction = engine.graph.nodes.get(correction_id)
                if correction is not None and correction.ttl_at == end:
                    call = Call(engine, KEEPER)
                    # Dated at the end itself, so that a replica which wakes late overwrites nothing newer.
                    call.now = end
                    give_way(call, correction)
        return False

    def _is_due(self) -> bool:
        return any(end <= self._engine.clock() for end, _ in self._ends[:1])

    def _note_end(self, correction: Node | None) -> None:
        if correction is not None and correction.ttl_at is not None:
            heappush(self._ends, (correction.ttl_at, correction.id))


def corrections_after(call: Call, node: Node) -> list[Node]:
    """Oldest first."""
    chain = {node.id: node}
    while (next_id := node.superseded_by) and next_id not in chain:
        if (successor := call.engine.graph.nodes.get(next_id)) is None:
            break
        node = chain[next_id] = successor
    return list(chain.values())[1:]


def give_way(call: Call, correction: Node) -> None:
    """For one that ends. A later correction takes over what it hid; else, if it had a `ttl`, that returns."""
    for original in call.engine.corrections.originals(correction.id):
        if correction.superseded_by not in (None, original.id):
            call.write.update(original, "superseded", superseded_by=correction.superseded_by)
            if successor := call.engine.graph.nodes.get(correction.superseded_by or ""):
                call.write.link(successor, original, SUPERSEDES)
        elif correction.ttl_at is not None:
            reinstate(call, original)


def reinstate(call: Call, original: Node) -> Node:
    """Its countdown starts afresh, since nothing could use it meanwhile."""
    for edge in _correcting(call, original):
        call.write.update_edge(edge, "unlinked", removed=True)
    original = call.write.set_local([original], used_at=max(original.used_at, call.now))[0]
    return call.write.update(original, "reinstated", superseded_by=None, superseded_at=None)


def keep_corrected(call: Call, original: Node) -> None:
    """For one that another replica reinstated. A correction that it did not know of still stands."""
    for correction in call.engine.graph.nodes.by_keys(
        edge.source_key for edge in _correcting(call, original)
    ):
        if correction.superseded_by is None and not correction.is_gone(call.now):
            call.write.update(
                original, "superseded", superseded_by=correction.id, superseded_at=correction.happened_at
            )
            return


def _correcting(call: Call, original: Node) -> list[Edge]:
    inbound = call.engine.graph.edges.touching([original.key], "inbound")
    return [edge for edge in inbound if (edge.type, edge.origin) == (SUPERSEDES, AUTOMATIC)]
