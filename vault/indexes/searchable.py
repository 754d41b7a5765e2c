"""What is indexed of a node. A secret's node holds only its stub, so nothing sealed gets here."""

import re

from vault.model.graph import Content, Node
from vault.model.skills import steps_of

_MASK = re.compile(r"\[(?:SEALED|REDACTED):([\w.-]+)\]")
WORTH_A_VECTOR = 1.0
"""The importance of the few parts of a session that are embedded."""


def is_worth_a_vector(node: Node) -> bool:
    return not node.session_id or node.importance == WORTH_A_VECTOR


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


def searchable_text(node: Content) -> str:
    """The text, after whatever says what it is about. A mask counts as the name of what it hides."""
    folded = node.text.casefold()
    subjects = [
        name for name in (*node.about, node.title, node.kind) if name and name.casefold() not in folded
    ]
    text = f"{', '.join(subjects)}: {node.text}" if subjects else node.text
    steps = steps_of(node) if isinstance(node, Node) else []
    return _MASK.sub(lambda mask: mask[1].replace("_", " "), "\n".join([text, *steps]))
