"""Finds facts that repeat each other, by their wording. It keeps only hashes and keys."""

from vault.model.graph import Node
from vault.text.same_statement import gist


class RepeatFinder:
    def __init__(self) -> None:
        self._first: dict[int, int] = {}
        self.repeats: list[tuple[int, int]] = []
        """A fact's key, and that of the earlier one that it repeats."""

    def add(self, node: Node) -> None:
        subject = (node.space, frozenset(name.casefold() for name in node.about))
        said = (subject, gist(node.text), repr(node.metadata.get("steps")))
        first = self._first.setdefault(hash(said), node.key)
        if first != node.key:
            self.repeats.append((node.key, first))
