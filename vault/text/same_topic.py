"""Whether two facts are on one topic, and so conflict if their positions on it differ."""

import re
from collections.abc import Iterator

from vault.model.graph import Node
from vault.text.cues.definitions import definitions_in
from vault.text.cues.preferences import preferences_in
from vault.text.cues.statements import LONGEST, fingerprint
from vault.text.language.english import NEGATIONS

_LEAST_WORDS = 3
_NEGATIONS = NEGATIONS | {"disabled"}
_FILLERS = {"do", "does", "always", "enabled", "a"}
_VALUE = re.compile(
    r"(.* (?:is|are|at|to|uses?|runs?|on|after|every|for|port|version|of|=|(?:uses|runs|on|is) \S+) )"
    r"(v?\d[\d.:]*[a-z%]{0,3})((?: [a-z]+)?)"
)


def positions_in(node: Node, said: str, subject: object) -> Iterator[tuple[str, object, object]]:
    """Each way in which a fact could conflict: why, the topic, and its position. `said` is its `gist`."""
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
