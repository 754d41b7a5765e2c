"""Which of some memories hold all of a person's words. Of a secret, only the stub is searched."""

from collections.abc import Callable

import numpy as np

from vault.access.call import Call
from vault.indexes.catalog import Mask
from vault.indexes.searchable import searchable_text
from vault.model.graph import Node
from vault.text.language.terms import index_terms, query_terms

_SCANNED_A_STEP = 200


def matching(call: Call, query: str, among: Callable[[], Mask]) -> list[int]:
    if not (terms := query_terms(query)):
        return []
    with call.db.transaction():
        catalog, candidates = call.indexes.catalog, among()
        # Run graphs and what is forgotten are in no full-text index.
        left_out = catalog.in_spaces({space.id for space in call.graph.spaces if space.kind == "run"})
        left_out = left_out | catalog.mask_of(call.graph.retention.forgotten(call.now, None, None))
        indexed = candidates & ~left_out
        for postings in call.indexes.keywords.search(terms, indexed.copy(), personal=True):
            indexed &= catalog.mask_of(postings.keys)
    matches: list[int] = np.flatnonzero(indexed).tolist()
    unindexed = np.flatnonzero(candidates & left_out).tolist()
    for start in range(0, len(unindexed), _SCANNED_A_STEP):
        with call.db.transaction():
            nodes = call.graph.nodes.by_keys(unindexed[start : start + _SCANNED_A_STEP])
        matches += [node.key for node in nodes if _terms(node).issuperset(terms)]
    return matches


def _terms(node: Node) -> set[str]:
    return set(index_terms(" ".join([searchable_text(node), *node.tags, *map(str, node.metadata.values())])))
