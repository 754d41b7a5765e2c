"""Points out the memories that contradict a result."""

from collections import defaultdict

from vault.access.call import Call
from vault.features.recall.search_scope import SearchScope
from vault.model.graph import CONTRADICTS, Node

_MOST_FOR_ONE = 3


def contradicting(call: Call, keys: list[int], scope: SearchScope) -> dict[int, list[Node]]:
    """The readable memories that contradict each result, by its key. They have yet to be admitted."""
    others: dict[int, list[Node]] = defaultdict(list)
    if CONTRADICTS not in call.indexes.links.types:
        return others
    for edge in call.graph.relations.of_type(CONTRADICTS, touching=keys):
        for here, there in ((edge.source_key, edge.target_key), (edge.target_key, edge.source_key)):
            holds = (
                edge.is_valid(scope.moment)
                and call.indexes.catalog.superseded_at[there] > scope.moment.timestamp()
            )
            if holds and len(others[here]) < _MOST_FOR_ONE and all(n.key != there for n in others[here]):
                result, other = call.graph.nodes.by_keys([here, there])
                if call.gate.may_read(other) and not result.holds_with(other):
                    others[here].append(other)
    return others
