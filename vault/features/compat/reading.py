"""Reading, searching and listing stores, as the JSON Lines servers do."""

from collections.abc import Sequence

from vault.access.call import Call
from vault.features.compat.entity_graph import Entity, EntityGraph, Relation, is_observation
from vault.features.compat.lookup import as_stored, view_of
from vault.model.graph import ABOUT, DEFAULT_CONTEXT, Node
from vault.model.peers import UNTYPED
from vault.operations.base import Nothing
from vault.operations.compat import GraphReply, OpenRequest, ReadRequest, SearchRequest, Stores
from vault.storage.database import IN_LIST, as_list

_LONGEST_PATTERN = 200


def read_all(call: Call, request: ReadRequest) -> GraphReply:
    view = view_of(call, request)
    return _found(view, request, view.subjects(), view.links())


def search(call: Call, request: SearchRequest) -> GraphReply:
    view = view_of(call, request)
    return _with_links(view, request, _matching(call, view, request.query), within=False)


def search_within(call: Call, request: SearchRequest) -> GraphReply:
    view = view_of(call, request)
    return _with_links(view, request, _matching(call, view, request.query), within=True)


def open_named(call: Call, request: OpenRequest) -> GraphReply:
    view = view_of(call, request)
    return _with_links(view, request, _called(call, view, request.names), within=False)


def open_within(call: Call, request: OpenRequest) -> GraphReply:
    view = view_of(call, request)
    return _with_links(view, request, _called(call, view, request.names), within=True)


def list_stores(call: Call, _: Nothing) -> Stores:
    stores = [space for space in call.gate.spaces() if space.kind == "store"]
    return Stores(
        project_databases=sorted({s.name for s in stores if s.project in call.caller.project_ids}),
        global_databases=sorted({s.name for s in stores if s.project is None}),
        in_project=call.caller.project_id is not None,
    )


def _called(call: Call, view: EntityGraph, names: Sequence[str]) -> list[Entity]:
    return view.subjects(view.named(as_stored(call, name) for name in names))


def _matching(call: Call, view: EntityGraph, query: str) -> list[Entity]:
    needle = query.lower()
    subjects = view.subjects(view.namesakes(_candidates(call, view, needle)) if needle else None)
    return [subject for subject in subjects if _holds(call, subject, needle)]


def _holds(call: Call, subject: Entity, needle: str) -> bool:
    """Judged on what the caller would be shown, so that a search can't probe what is redacted."""
    shown = Entity([call.gate.redacted(node) for node in subject.nodes])
    labels = (shown.name, UNTYPED if shown.kind is None else shown.kind)
    return any(needle in label.lower() for label in labels) or any(
        needle in call.gate.redacted(fact).text.lower() for fact in subject.facts
    )


def _candidates(call: Call, view: EntityGraph, needle: str) -> list[Node]:
    """The database sifts the rows first, which spares parsing nearly all of them."""
    graph = call.graph
    pattern = "".join(map(_in_like, needle[:_LONGEST_PATTERN])).strip("_%")
    rows = call.db.rows(
        f"SELECT key, body ->> '$.text', iif(recallable, body ->> '$.kind', ?) FROM nodes "
        f"WHERE +space {IN_LIST} AND NOT hidden AND (body LIKE ? OR NOT recallable)",
        (UNTYPED, as_list(view.space_ids), f"%{pattern}%"),
    )
    hits = graph.nodes.by_keys(
        key for key, text, kind in rows if needle in text.lower() or (kind and needle in kind.lower())
    )
    subjects = call.db.column(
        f"SELECT DISTINCT target FROM edges WHERE source {IN_LIST} AND type = ? AND NOT removed",
        (as_list(node.key for node in hits if is_observation(node)), ABOUT),
    )
    return [*(node for node in hits if not is_observation(node)), *graph.nodes.by_keys(subjects)]


def _in_like(letter: str) -> str:
    """What matches this lower-case character in a node's JSON, whatever its case was there."""
    if letter < " " or letter in '"\\\N{COMBINING DOT ABOVE}':
        return "%"
    # LIKE folds only ASCII, and the dotted capital I and the kelvin sign fold into it.
    has_other_capital = letter in "ik" or (letter != letter.upper() and not letter.isascii())
    return "_" if has_other_capital else letter


def _with_links(
    view: EntityGraph, request: ReadRequest, subjects: list[Entity], *, within: bool
) -> GraphReply:
    links = view.links(view.namesakes(subject.nodes[0] for subject in subjects))
    if within:
        names = {subject.name for subject in subjects}
        links = [link for link in links if link.source.text in names and link.target.text in names]
    return _found(view, request, subjects, links)


def _found(
    view: EntityGraph, request: ReadRequest, subjects: list[Entity], links: list[Relation]
) -> GraphReply:
    graph = view.admitted(subjects, links)
    return GraphReply(graph=graph, context=request.context or DEFAULT_CONTEXT, format=request.format)
