"""The operations of compat, each with the function that answers it."""

from functools import partial

from vault.access.handler import bind
from vault.features.compat import adding, deleting, reading
from vault.operations import compat

HANDLERS = [
    bind(compat.OBSERVE, adding.add_observations),
    bind(compat.CREATE, adding.create_entities),
    bind(compat.RELATE, adding.create_relations),
    bind(compat.DELETE, deleting.delete_entities),
    bind(compat.UNOBSERVE, deleting.delete_observations),
    bind(compat.UNRELATE, deleting.delete_relations),
    bind(compat.STORES, reading.list_stores),
    bind(compat.OPEN, reading.open_named),
    bind(compat.OPEN_WITHIN, partial(reading.open_named, within=True)),
    bind(compat.READ, reading.read_all),
    bind(compat.SEARCH, reading.search),
    bind(compat.SEARCH_WITHIN, partial(reading.search, within=True)),
]
