"""Deleting a run graph: it is closed at once, and then emptied in short steps."""

import time
from collections.abc import Iterator

from vault.access.call import Call
from vault.model.events import EventType
from vault.model.graph import Space

_STEP_SECONDS = 0.02


def close(call: Call, space: Space, cause: str) -> None:
    call.graph.spaces.update(call.author, space.id, closed_at=call.now)
    call.governance.lifetimes.set_notice(space, None)
    # This replica's own notes on it: its last use, and the files that were skipped.
    call.db.execute("DELETE FROM local WHERE instr(name, ?)", (f":{space.id}",))
    call.audit("graph_deleted", None, space=space.id, run=space.run, cause=cause)
    call.publish(EventType.GRAPH_CHANGED, None, space=space.id)


def erase(call: Call, space: Space, cause: str = "graph_deleted") -> Iterator[None]:
    """Purges the nodes of a closed graph, yielding between transactions. If cut short, gc finishes it."""
    with call.db.transaction(durable=False):
        keys = call.graph.contents.keys_with_hidden(space.id)
    # Newest first, so that a file has lost its findings, and with them its edges, before its own turn.
    while keys:
        with call.db.transaction():
            call.refresh()
            started = time.monotonic()
            while keys and time.monotonic() - started < _STEP_SECONDS:
                for node in call.graph.nodes.by_keys([keys.pop()]):
                    call.write.purge(node, cause)
        yield
