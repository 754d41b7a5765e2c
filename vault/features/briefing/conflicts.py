"""Finds facts that repeat or contradict each other, by their wording. It keeps only hashes and keys."""

import re
from collections.abc import Iterator

from vault.model.graph import Node
from vault.text.cues.definitions import definitions_in
from vault.text.cues.preferences import preferences_in
from vault.text.cues.statements import LONGEST, fingerprint
from vault.text.same_statement import gist

_MOST_POSITIONS = 3
"""More values than this under one wording are a series, not a dispute."""
_LEAST_WORDS = 3
_NEGATIONS = {"not", "never", "disabled"}
_FILLERS = {"do", "does", "always", "enabled", "a"}
_VALUE = re.compile(
    r"(.* (?:is|are|at|to|uses?|runs?|on|after|every|for|port|version|of|=|(?:uses|runs|on|is) \S+) )"
    r"(v?\d[\d.:]*[a-z%]{0,3})((?: [a-z]+)?)"
)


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
        for why, topic, position in _positions(node, said, subject):
            self._positions.setdefault((why, hash(topic)), {})[hash(position)] = node.key

    def disputes(self) -> Iterator[tuple[str, int, int]]:
        for (why, _), positions in self._positions.items():
            if 1 < len(positions) <= _MOST_POSITIONS:
                *older, newest = sorted(positions.values())
                yield from ((why, key, newest) for key in older if key != newest)


def _positions(node: Node, said: str, subject: object) -> Iterator[tuple[str, object, object]]:
    """What it takes a position on, and which."""
    for preference in preferences_in(node):
        choice, over = (fingerprint(preference.fields.get(name)) for name in ("choice", "over"))
        if preference.fields.get("over"):
            yield "they prefer opposite things", (subject, frozenset((choice, over))), choice
    for definition in definitions_in(node):
        term = fingerprint(definition.fields["term"])
        yield "they define one term in two ways", (node.space, term), definition.same_as
    words = said.replace("no longer", "not").split()
    if len(words) < _LEAST_WORDS or len(said) > LONGEST:
        return
    # Without a verb's "s", so that "uses" meets "does not use".
    rest = tuple(word.removesuffix("s") for word in words if word not in _NEGATIONS and word not in _FILLERS)
    yield "one denies the other", (subject, rest), sum(word in _NEGATIONS for word in words) % 2
    if value := _VALUE.fullmatch(said):
        yield "they give different values", (subject, value[1], value[3]), value[2]
