"""The actions `query` and `search`: pages of nodes, oldest first."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from vault.access.call import Call
from vault.access.cursors import bad_cursor
from vault.errors import Invalid
from vault.features.runs.findings.coverage import coverage_of
from vault.features.runs.findings.fields import node_view, reporters, status_of
from vault.features.runs.findings.lookup import labelled, superseded_among, survivor_of
from vault.features.runs.findings.paths import PathNormaliser
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.graph.facets import Facet, is_indexed, metadata_facet
from vault.model.graph import Node
from vault.model.vocabulary import NodeType
from vault.operations.runs.reads import (
    FindRequest,
    FoundNode,
    FoundNodes,
    LabelSearchRequest,
    NodeFilter,
    PagedRequest,
)
from vault.patterns import compile_pattern

_BATCH = 200
_COMMON = 500
"""A facet with this many nodes is counted no further."""


def find(call: Call, request: FindRequest) -> FoundNodes:
    query, paths = request.query, PathNormaliser(call)
    wanted = query.metadata | query.model_dump(mode="json", include={"file", "severity"}, exclude_none=True)
    if isinstance(wanted.get("file"), str):
        wanted["file"] = paths.file(wanted["file"])

    def matches(node: Node) -> bool:
        return (
            query.type in (None, node.type)
            and query.status in (None, status_of(node))
            and query.agent in (None, *reporters(node))
            and all(_is_equal(node.metadata.get(name), value) for name, value in wanted.items())
        )

    with call.db.transaction(durable=False):
        graph = open_graph(call, request.graph_id)
        after = _position(call, graph, request.cursor)
        if query.label or query.id:
            named = sorted(_named(call, graph, query, paths), key=lambda node: node.key)
            batches: Iterable[list[Node]] = [[node for node in named if node.key > after]]
        else:
            batches = _batches(call, _candidates(call, graph, query, wanted, after), request.limit + 1)
    page = _page(call, request, batches, matches)
    if file := (paths.label(query.label) if query.label else query.file and wanted["file"]):
        with call.db.transaction(durable=False):
            coverage = coverage_of(call, graph, file)
        page.coverage = coverage if coverage.covered else None
    return page


def search(call: Call, request: LabelSearchRequest) -> FoundNodes:
    try:
        pattern = compile_pattern(request.pattern, ignore_case=request.case_insensitive)
    except ValueError as error:
        raise Invalid(f"pattern: {error}") from None
    with call.db.transaction(durable=False):
        graph = open_graph(call, request.graph_id)
        keys = call.graph.contents.keys(graph.space_ids, after=_position(call, graph, request.cursor))
    return _page(call, request, _batches(call, keys, _BATCH), lambda node: bool(pattern.search(node.text)))


def _page(
    call: Call, request: PagedRequest, batches: Iterable[list[Node]], matches: Callable[[Node], bool]
) -> FoundNodes:
    found = list(islice((node for batch in batches for node in batch if matches(node)), request.limit + 1))
    with call.db.transaction(durable=False):
        shown = call.gate.admit(found[: request.limit], as_use=False)
        superseded = superseded_among(call, [node.key for node in shown])
    return FoundNodes(
        nodes=[FoundNode(**dict(node_view(node)), superseded=node.key in superseded) for node in shown],
        count=len(shown),
        next_cursor=found[-2].id if len(found) > request.limit else None,
    )


def _position(call: Call, graph: RunGraph, cursor: str | None) -> int:
    if cursor is None:
        return 0
    last = call.graph.nodes.get(cursor)
    if last is None or last.space not in graph.space_ids:
        raise bad_cursor()
    return last.key


def _named(call: Call, graph: RunGraph, query: NodeFilter, paths: PathNormaliser) -> list[Node]:
    nodes = labelled(call, graph.space_ids, paths.label(query.label), any_case=True) if query.label else None
    if query.id is None:
        return nodes or []
    node = call.graph.nodes.get(query.id)
    found = call.gate.visible([survivor_of(call, node)]) if node and node.space in graph.space_ids else []
    return [one for one in found if nodes is None or one.key in {other.key for other in nodes}]


def _candidates(
    call: Call, graph: RunGraph, query: NodeFilter, wanted: dict[str, object], after: int
) -> Iterable[int]:
    """Keys in order, from the index that leaves the fewest."""
    indexes: list[Facet | NodeType] = [metadata_facet(*item) for item in wanted.items() if is_indexed(*item)]
    indexes += [("reporter", query.agent.casefold())] if query.agent else []
    indexes += [NodeType(query.type)] if query.type else []
    if not indexes:
        return call.graph.contents.keys(graph.space_ids, after=after)

    def first_keys(index: Facet | NodeType, start: int) -> list[int]:
        with call.db.transaction(durable=False):
            return call.graph.contents.key_page(graph.space_ids, index, start, _COMMON)

    def all_keys(index: Facet | NodeType, keys: list[int]) -> Iterator[int]:
        while keys:
            yield from keys
            keys = first_keys(index, keys[-1]) if len(keys) == _COMMON else []

    starts = [(index, first_keys(index, after)) for index in indexes]
    # Of two common values, the one whose first keys reach further is the rarer.
    return all_keys(*min(starts, key=lambda start: (len(start[1]), -max(start[1], default=0))))


def _batches(call: Call, keys: Iterable[int], first_size: int) -> Iterator[list[Node]]:
    """The readable nodes among these keys, in growing batches. Others get their turn between batches."""
    remaining, size = iter(keys), min(first_size, _BATCH)
    while some := list(islice(remaining, size)):
        with call.db.transaction(durable=False):
            batch = call.gate.visible(call.graph.nodes.by_keys(some))
        yield batch
        size = min(size * 2, _BATCH)


def _is_equal(held: object, wanted: object) -> bool:
    """`47` and `"47"` are one value."""
    return held == wanted or (held is not None and str(held) == str(wanted))
