"""The operations of relations, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.relations import linking, traversal, unlinking
from vault.operations import relations

HANDLERS = [
    bind(relations.INVALIDATE, unlinking.invalidate),
    bind(relations.UNLINK, unlinking.unlink),
    bind(relations.UNLINK_BY_ORIGIN, unlinking.unlink_by_origin),
    bind(relations.BULK_LINK, linking.bulk_link),
    bind(relations.LINK, linking.link),
    bind(relations.LIST_EDGES, traversal.list_edges),
    bind(relations.TRAVERSE, traversal.traverse),
]
