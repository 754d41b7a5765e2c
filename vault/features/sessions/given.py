"""The memories that a session was given, which guard it. Call this inside `db.reading()`."""

import numpy as np

from vault.access.call import Call
from vault.model.graph import Node
from vault.model.sessions import SessionRecord
from vault.model.vocabulary import Level
from vault.text.fingerprints import is_among, opening


def given_to(call: Call, record: SessionRecord, project: str | None) -> list[str]:
    """Those whose ids it saw, and the sensitive ones whose words it saw."""
    if not (heard := set(record.heard)):
        return record.given
    nodes = call.graph.nodes
    keys = np.flatnonzero(call.indexes.catalog.where_label(lambda label: label.level is Level.SENSITIVE))
    quoted: list[tuple[Node, frozenset[int]]] = [
        (node, words)
        for node in (*nodes.by_keys(keys.tolist()), *nodes.forgotten(Level.SENSITIVE))
        if node.recallable and not node.session_id and is_among(words := opening(node.text), heard)
        # Or else an import could test a guess at a memory.
        if call.caller.is_reviewer or call.gate.may_match(node)
    ]
    # Another project's copy of the same words would shut this project's agents out.
    own = {node.id for node, _ in quoted if call.graph.spaces[node.space].project in (None, project)}
    explained = {each for node, words in quoted if node.id in own for each in words}
    return [*record.given, *own, *(node.id for node, words in quoted if not is_among(words, explained))]
