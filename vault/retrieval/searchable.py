"""What is indexed of a node. A secret's node holds only its stub, so nothing sealed gets here."""

import re
from typing import TYPE_CHECKING

from vault.model.graph import Node
from vault.model.skills import steps_of
from vault.model.vocabulary import Level

if TYPE_CHECKING:
    from vault.engine import Engine

_MASK = re.compile(r"\[(?:SEALED|REDACTED):([\w.-]+)\]")


def is_searchable(engine: "Engine", node: Node | None) -> bool:
    return node is not None and node.recallable and engine.graph.spaces[node.space].kind == "store"


def reads_the_same(old: Node | None, new: Node | None) -> bool:
    if old is None or new is None or old.read_level is not new.read_level:
        return False
    return steps_of(old) == steps_of(new) and (old.text, old.title, old.kind, old.about, old.tags) == (
        new.text,
        new.title,
        new.kind,
        new.about,
        new.tags,
    )


def impersonal(engine: "Engine", node: Node) -> Node:
    """Some agents are not shown personal data, and must not be able to search for it either."""
    return engine.classifier.without_personal_data(node) if node.read_level is Level.SENSITIVE else node


def searchable_text(node: Node) -> str:
    """The text, after whatever says what it is about. A mask counts as the name of what it hides."""
    folded = node.text.casefold()
    subjects = [
        name for name in (*node.about, node.title, node.kind) if name and name.casefold() not in folded
    ]
    text = f"{', '.join(subjects)}: {node.text}" if subjects else node.text
    return _MASK.sub(lambda mask: mask[1].replace("_", " "), "\n".join([text, *steps_of(node)]))
