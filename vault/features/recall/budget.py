"""Shares a reply's budget among its results, so that a long memory can't crowd the others out."""

from collections.abc import Callable, Sequence
from functools import partial

from vault.access.call import Call
from vault.features.recall.query import ParsedQuery
from vault.limits import BYTES_PER_TOKEN
from vault.model.graph import Node
from vault.model.views import Memory
from vault.operations.recall import RecallRequest
from vault.text.passage import passage

SHORTENED = "A shortened result shows only a passage. Recall its id to read it whole."

_FIELDS_BYTES = 250
"""About what a result takes beside its text and metadata."""
_LEAST_SHARE = 600
_AMPLE_SHARE = 1800
"""It holds a whole chunk. More of a text that can't be whole anyway is mostly beside the point."""
_LEAST_TEXT = 64


class Budget:
    """`room` is the bytes that are left."""

    def __init__(self, call: Call, request: RecallRequest, parsed: ParsedQuery, nodes: list[Node]) -> None:
        self._vectors = call.indexes.semantic.vectors
        self._parsed = parsed
        self._keys = [node.key for node in nodes]
        self._sizes = [_FIELDS_BYTES + len(f"{node.text}{node.metadata}".encode()) for node in nodes]
        self.room = request.budget_tokens * BYTES_PER_TOKEN
        self._longest_passage = max(_AMPLE_SHARE, self.room // request.limit)

    def fit(self, place: int, memory: Memory) -> Memory:
        """The result at this place: whole if that leaves each later one as much, or all that it needs."""
        size, later = _size(memory), self._sizes[place + 1 :]
        if size + sum(later) <= self.room:
            return memory
        share = max(_fair_share(self.room, later), _LEAST_SHARE)
        # The caller must learn of the first result, however small the budget.
        share = share if place else min(share, self.room)
        if size <= share:
            return memory
        pick = partial(passage, query=self._parsed.gist, chunk_cosines=self._cosines(self._keys[place]))
        return shortened(memory, min(share, self._longest_passage), pick)

    def _cosines(self, key: int) -> Sequence[float]:
        vector = self._parsed.vector
        return [] if vector is None or self._vectors is None else self._vectors.chunk_cosines(vector, key)


def shortened(memory: Memory, most_bytes: int, pick: Callable[[str, int], str] = passage) -> Memory:
    """The memory in so many bytes. Bulky metadata goes first; then text and steps give way to a passage."""
    metadata = memory.metadata if len(str(memory.metadata)) <= most_bytes // 8 else {}
    lighter = memory.model_copy(update={"metadata": metadata, "derived_from": [], "shortened": True})
    if _size(lighter) <= most_bytes:
        return lighter
    bare = lighter.model_copy(update={"text": "", "steps": []})
    text = pick("\n".join([memory.text, *memory.steps]), max(most_bytes - _size(bare), _LEAST_TEXT))
    return bare.model_copy(update={"text": text})


def _fair_share(room: int, others: list[int]) -> int:
    """An even share of the room, once those that need less have had theirs."""
    sharing = len(others) + 1
    for size in sorted(others):
        if size * sharing > room:
            break
        room, sharing = room - size, sharing - 1
    return room // sharing


def _size(memory: Memory) -> int:
    return len(memory.model_dump_json().encode())
