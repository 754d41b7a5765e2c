"""Finds facts that repeat or contradict each other, by their wording. It keeps only hashes and keys."""

from collections.abc import Iterator

from vault.model.graph import Node
from vault.text.same_statement import gist
from vault.text.same_topic import positions_in

_MOST_POSITIONS = 3
"""More values than this under one wording are a series, not a dispute."""


class ConflictFinder:
    def __init__(self) -> None:
        self._first: dict[int, int] = {}
        self._positions: dict[tuple[str, int], dict[int, int]] = {}
        self.repeats: list[tuple[int, int]] = []
        """A fact's key, and that of the earlier one that it repeats."""

    def add(self, node: Node) -> None:
        said = gist(node.text)
        subject = (node.space, frozenset(name.casefold() for name in node.about))
        first = self._first.setdefault(hash((subject, said, repr(node.metadata.get("steps")))), node.key)
        if first != node.key:
            self.repeats.append((node.key, first))
            return
        for why, topic, position in positions_in(node, said, subject):
            self._positions.setdefault((why, hash(topic)), {})[hash(position)] = node.key

    def disputes(self) -> Iterator[tuple[str, int, int]]:
        for (why, _), positions in self._positions.items():
            if 1 < len(positions) <= _MOST_POSITIONS:
                *older, newest = sorted(positions.values())
                yield from ((why, key, newest) for key in older if key != newest)
