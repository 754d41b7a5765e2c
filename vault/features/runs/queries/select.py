"""Answers a structured query: filters, orders and shapes the nodes of a graph, as it is or as it was."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from vault.access.call import Call
from vault.access.pattern.conditions import comparable, holds, metadata_of, size_of, value_of
from vault.access.pattern.view import Budget, GatedView, ListedView, StoredView, steps_along
from vault.errors import Invalid
from vault.features.runs.findings.fields import classification
from vault.features.runs.queries.admission import AdmissionCache, next_offset
from vault.features.runs.queries.edge_types import check_edge_types
from vault.features.runs.queries.history import GraphHistory
from vault.features.runs.queries.temporal import TemporalQuery, read_filter
from vault.features.runs.queries.traversal import Hop
from vault.features.runs.queries.where import SUBJECT, Where, known_field, read_where
from vault.features.runs.run_graph import RunGraph, open_graph
from vault.graph.facets import metadata_facet
from vault.model.graph import Node
from vault.model.times import last_moment
from vault.model.vocabulary import NodeType
from vault.operations.runs.queries import Query, QueryAnswer, QueryResult, ResultNode, StructuredQueryRequest

_PARTS = ("node", "edges", "metadata")
_COMPARISONS_PER_STEP = 8

Order = list[tuple[tuple[str, ...], bool]]


def answer(call: Call, request: StructuredQueryRequest) -> QueryAnswer:
    graph = open_graph(call, request.graph_id)
    if (asked := request.temporal) is None:
        return select(call, graph, StoredView(call, graph.space_ids), request.query or Query())
    wanted = read_filter(asked.node_filter)
    history = GraphHistory(call, graph)
    if request.query is None:
        reader = TemporalQuery(call, history, asked, wanted)
        return {"snapshot": reader.snapshot, "diff": reader.diff, "timeline": reader.timeline}[asked.mode]()
    moment = last_moment(asked.at or call.now, call.zone)
    nodes, edges = history.at(moment)
    selected = select(call, graph, ListedView(nodes.values(), edges.values()), request.query, wanted)
    return selected.model_copy(update={"mode": asked.mode, "at": moment})


def select(
    call: Call, graph: RunGraph, view: GatedView, query: Query, wanted: Callable[[Node], bool] | None = None
) -> QueryAnswer:
    where, order, parts = read_where(query.where), _read_order(query.order_by), _read_parts(query.select)
    if where.walk:
        try:
            check_edge_types(call, graph, frozenset().union(*where.walk.types))
        except ValueError as error:
            raise Invalid(f"query.where.path.$traverses: {error}") from None
    budget, cost = Budget("query"), 1 + size_of(where.condition) // _COMPARISONS_PER_STEP
    found: list[Node] = []
    walks: dict[str, list[list[Hop]]] = {}
    for node in filter(wanted, _candidates(call, graph, view, where)):
        budget.spend(cost)
        if holds(where.condition, {SUBJECT: node}, call.zone):
            walks[node.id] = where.walk.follow(view, node, budget) if where.walk else []
            if walks[node.id] or not where.walk:
                found.append(node)
    page = _ordered(found, order)[query.offset : query.offset + query.limit]

    admissions, results = AdmissionCache(call), []
    for node in page:
        hops = [hop for layer in walks[node.id] for hop in layer]
        if "edges" in parts and not where.walk:
            hops = [Hop(node, step) for step in steps_along(view, node, (), "outbound", budget)]
        results.append(_result(admissions, node, hops, parts))
    return QueryAnswer(
        results=results,
        total=len(found),
        traversal_depth_reached=max((len(walks[node.id]) for node in page), default=0),
        next_offset=next_offset(query.offset, query.limit, len(found)),
    )


def _candidates(call: Call, graph: RunGraph, view: GatedView, where: Where) -> Iterable[Node]:
    types, labels = where.required("type"), where.required("label")
    node_type = NodeType(types[0]) if types and len(types) == 1 else None
    if labels is None:
        keys = _indexed_keys(call, graph, where) if node_type is NodeType.FINDING else None
        return (
            view.by_keys(keys) if keys is not None and isinstance(view, StoredView) else view.nodes(node_type)
        )
    named = {node.key: node for label in labels for node in view.nodes(node_type, label)}
    return [named[key] for key in sorted(named)]


def _indexed_keys(call: Call, graph: RunGraph, where: Where) -> list[int] | None:
    """The findings that may have the file or severity asked for, so that the rest are never loaded."""
    for name in ("file", "severity"):
        if (values := where.required("metadata", name)) is not None:
            facets = [
                metadata_facet(name, value.strip() if name == "severity" else value) for value in values
            ]
            with call.db.transaction(durable=False):
                nodes = call.graph.nodes
                return sorted({key for facet in facets for key in nodes.keys_with(*facet, graph.space_ids)})
    return None


def _read_parts(select: list[str]) -> list[str]:
    if any(part not in (*_PARTS, "*") and not part.startswith("metadata.") for part in select):
        raise Invalid(f"query.select: each must be one of {', '.join(_PARTS)} or metadata.KEY")
    return list(_PARTS) if not select or "*" in select else select


def _read_order(order_by: str | None) -> Order:
    order: Order = []
    for term in order_by.split(",") if order_by else ():
        name, _, way = term.strip().partition(" ")
        way = way.strip().lower()
        if way not in ("", "asc", "desc"):
            raise Invalid("query.order_by: write a field, then asc, desc or nothing")
        order.append((known_field(name.lstrip("-"), "query.order_by"), way == "desc" or name.startswith("-")))
    return order


def _ordered(nodes: list[Node], order: Order) -> list[Node]:
    """Ties stay oldest first, and a node without the field comes last either way."""
    for path, descending in reversed(order):
        having = [node for node in nodes if value_of(node, path) is not None]
        lacking = [node for node in nodes if value_of(node, path) is None]
        nodes = sorted(having, key=partial(_sort_key, path), reverse=descending) + lacking
    return nodes


def _sort_key(path: tuple[str, ...], node: Node) -> tuple[str, Any]:
    kind, value = comparable(path, value_of(node, path))
    return kind, repr(value) if isinstance(value, list | dict) else value


def _result(admissions: AdmissionCache, found: Node, hops: list[Hop], parts: list[str]) -> QueryResult:
    node, result = admissions.admit(found), QueryResult()
    if "node" in parts:
        level = classification(node.level)
        result.node = ResultNode(id=node.id, type=node.type, label=node.text, classification=level)
    if "edges" in parts:
        distinct = {hop.step.edge.id: hop for hop in hops}.values()
        result.edges = [admissions.edge(step.edge, start, step.node) for start, step in distinct]
    if keys := [part.partition(".")[2] for part in parts if part.startswith("metadata")]:
        result.metadata = {
            key: value for key, value in metadata_of(node).items() if "" in keys or key in keys
        }
    return result
