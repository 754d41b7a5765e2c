"""Reading, searching and listing stores, as the JSON Lines servers do."""

from vault.access.call import Call
from vault.features.compat.entity_graph import Entity, EntityGraph, Relation, is_observation
from vault.features.compat.lookup import as_stored, view_of
from vault.model.graph import DEFAULT_CONTEXT, Node
from vault.model.peers import UNTYPED
from vault.operations.base import Nothing
from vault.operations.compat import GraphReply, OpenRequest, ReadRequest, SearchRequest, Stores


def read_all(call: Call, request: ReadRequest) -> GraphReply:
    view = view_of(call, request)
    return _found(view, request, view.subjects(), view.links())


def search(call: Call, request: SearchRequest, *, within: bool = False) -> GraphReply:
    view, needle = view_of(call, request), request.query.lower()
    subjects = view.subjects(view.namesakes(_candidates(call, view, needle)) if needle else None)
    return _with_links(view, request, [one for one in subjects if _holds(call, one, needle)], within=within)


def open_named(call: Call, request: OpenRequest, *, within: bool = False) -> GraphReply:
    view = view_of(call, request)
    subjects = view.subjects(view.named(as_stored(call, name) for name in request.names))
    return _with_links(view, request, subjects, within=within)


def list_stores(call: Call, _: Nothing) -> Stores:
    stores = [space for space in call.gate.spaces() if space.kind == "store"]
    return Stores(
        project_databases=sorted({s.name for s in stores if s.project in call.caller.project_ids}),
        global_databases=sorted({s.name for s in stores if s.project is None}),
        in_project=call.caller.project_id is not None,
    )


def _holds(call: Call, subject: Entity, needle: str) -> bool:
    """Judged on what the caller would be shown, so that a search can't probe what is redacted."""
    shown = Entity([call.gate.redacted(node) for node in subject.nodes])
    labels = (shown.name, UNTYPED if shown.kind is None else shown.kind)
    return any(needle in label.lower() for label in labels) or any(
        needle in call.gate.redacted(fact).text.lower() for fact in subject.facts
    )


def _candidates(call: Call, view: EntityGraph, needle: str) -> list[Node]:
    """The names that hold the needle, and the entities of the observations that do."""
    graph = call.graph
    hits = graph.stores.containing(view.space_ids, needle, UNTYPED)
    subjects = graph.relations.subjects_of(node.key for node in hits if is_observation(node))
    return [*(node for node in hits if not is_observation(node)), *graph.nodes.by_keys(subjects)]


def _with_links(
    view: EntityGraph, request: ReadRequest, subjects: list[Entity], *, within: bool
) -> GraphReply:
    """The entities with the relations that touch them or, if `within`, that have both ends among them."""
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
