"""The pattern mode: what fills the open places of a pattern, such as `(x)-[:cause_effect]->("outage")`."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from vault.access.call import Call
from vault.access.pattern.matcher import find_matches
from vault.access.pattern.parser import parse_pattern
from vault.access.pattern.syntax import PatternError
from vault.access.pattern.view import Budget, StoredView
from vault.features.recall.search_scope import SearchScope
from vault.model.graph import Node
from vault.model.vocabulary import NodeType
from vault.text.language.terms import query_terms


def keys_matching(call: Call, text: str, scope: SearchScope) -> list[int]:
    """The nodes that fill a pattern's unlabelled places. It opens its own short transactions."""
    try:
        pattern = parse_pattern(text)
    except PatternError as error:
        raise error.refusal("pattern") from None
    asked = [number for number, place in enumerate(pattern.nodes) if place.label is None]
    keys: dict[int, None] = {}
    for match in find_matches(pattern, _StoreView(call, scope), Budget("pattern"), zone=call.zone):
        keys |= dict.fromkeys(match.nodes[number].key for number in asked or range(len(match.nodes)))
    return list(keys)


class _StoreView(StoredView):
    """In a store, a label may also be a memory's id or its whole text."""

    def __init__(self, call: Call, scope: SearchScope) -> None:
        super().__init__(call, scope.space_ids, scope.moment)
        self._scope = scope

    def nodes(self, node_type: NodeType | None = None, label: str | None = None) -> Iterator[Node]:
        if label is None or node_type is not NodeType.FACT:
            yield from super().nodes(node_type, label)
        if label is not None:
            for node in self.by_keys(self._facts_like(label)):
                if node.id == label or (
                    node.type is NodeType.FACT and node.text.casefold() == label.casefold()
                ):
                    yield node

    def _facts_like(self, label: str) -> list[int]:
        call, catalog = self._call, self._call.indexes.catalog
        with call.db.reading():
            if node := call.graph.nodes.get(label):
                return [node.key]
            as_long = catalog.in_spaces(self._scope.space_ids) & (catalog.size == len(label))
            found = call.indexes.keywords.search(query_terms(label), as_long, personal=not call.gate.redacts)
        return list(
            reduce(np.intersect1d, (postings.keys for postings in found), np.flatnonzero(as_long)).tolist()
        )
