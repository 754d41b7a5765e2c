"""The operations of relations, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.relations import ending, linking, reading
from vault.operations import relations

HANDLERS = [
    bind(relations.INVALIDATE, ending.invalidate),
    bind(relations.UNLINK, ending.unlink),
    bind(relations.UNLINK_BY_ORIGIN, ending.unlink_by_origin),
    bind(relations.BULK_LINK, linking.bulk_link),
    bind(relations.LINK, linking.link),
    bind(relations.LIST_EDGES, reading.list_edges),
    bind(relations.TRAVERSE, reading.traverse),
]
