"""Finding the store and the names that a request means."""

from vault.access.call import Call
from vault.access.scope import store_to_write, stores_written_to
from vault.errors import Invalid, Rejected
from vault.features.compat.entity_graph import EntityGraph
from vault.model.graph import Content, Space
from vault.model.vocabulary import Level, Location, NodeType
from vault.operations.base import Scoped
from vault.operations.compat import NO_PROJECT


def view_of(call: Call, scope: Scoped) -> EntityGraph:
    """The graph of one context of one store. A context that was never written to is empty."""
    _require_project(call, scope)
    return EntityGraph(call, stores_written_to(call, scope))


def open_to_write(call: Call, scope: Scoped) -> tuple[Space, EntityGraph]:
    _require_project(call, scope)
    return store_to_write(call, scope), view_of(call, scope)


def as_stored(call: Call, words: str, about: str | None = None) -> str:
    """The words as a stub would hold them, with any credential masked."""
    try:
        return call.classifier.screen(
            Content(text=words, about=[about] if about else []), False, Level.NORMAL, NodeType.ENTITY
        ).visible.text
    except Rejected:
        return call.classifier.masked(words)


def _require_project(call: Call, scope: Scoped) -> None:
    if scope.location is Location.PROJECT and call.caller.project_id is None:
        raise Invalid(NO_PROJECT)
