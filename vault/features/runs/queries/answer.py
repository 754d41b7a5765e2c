"""Answers a structured query from the graph as it stands, or from its history."""

from vault.access.call import Call
from vault.access.pattern.view import ListedView, StoredView
from vault.features.runs.queries.history import GraphHistory
from vault.features.runs.queries.select import select
from vault.features.runs.queries.temporal import TemporalQuery, read_filter
from vault.features.runs.run_graph import open_graph
from vault.model.times import last_moment
from vault.operations.runs.queries import Query, QueryAnswer, StructuredQueryRequest


def answer(call: Call, request: StructuredQueryRequest) -> QueryAnswer:
    with call.db.transaction(durable=False):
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
