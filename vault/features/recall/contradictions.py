"""Points out the memories that contradict a result."""

from collections import defaultdict

from vault.access.call import Call
from vault.features.recall.search_scope import SearchScope
from vault.model.graph import CONTRADICTS, Node
from vault.storage.database import as_list

_MOST_FOR_ONE = 3
_TOUCHING = """NOT removed AND key IN (
    SELECT key FROM edges WHERE source IN (SELECT value FROM json_each(?1)) AND type = ?2 UNION ALL
    SELECT key FROM edges WHERE target IN (SELECT value FROM json_each(?1)) AND type = ?2)"""


def contradicting(call: Call, keys: list[int], scope: SearchScope) -> dict[int, list[Node]]:
    """By the key of the result. They may be read, but have yet to be admitted."""
    services = call.services
    others: dict[int, list[Node]] = defaultdict(list)
    if CONTRADICTS not in services.indexes.links.types:
        return others
    for edge in services.graph.edges.where(_TOUCHING, (as_list(keys), CONTRADICTS)):
        for here, there in ((edge.source_key, edge.target_key), (edge.target_key, edge.source_key)):
            holds = (
                edge.is_valid(scope.moment)
                and services.indexes.catalog.superseded_at[there] > scope.moment.timestamp()
            )
            if holds and len(others[here]) < _MOST_FOR_ONE and all(n.key != there for n in others[here]):
                others[here] += call.gate.visible(services.graph.nodes.by_keys([there]))
    return others
