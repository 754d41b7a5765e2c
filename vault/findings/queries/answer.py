"""Answers a structured query from the graph as it stands, or from its history."""

from vault.call import Call
from vault.findings.opening import open_graph
from vault.findings.queries.history import History
from vault.findings.queries.selecting import select
from vault.findings.queries.temporal import PastReader, read_filter
from vault.graph.pattern.view import ListedView, StoredView
from vault.model.times import last_moment
from vault.operations.graph_queries import Query, QueryAnswer, StructuredQueryRequest


def answer(call: Call, request: StructuredQueryRequest) -> QueryAnswer:
    with call.db.transaction(durable=False):
        graph = open_graph(call, request.graph_id)
    if (asked := request.temporal) is None:
        return select(call, graph, StoredView(call, graph.space_ids), request.query or Query())
    wanted = read_filter(asked.node_filter)
    history = History(call, graph)
    if request.query is None:
        reader = PastReader(call, history, asked, wanted)
        return {"snapshot": reader.snapshot, "diff": reader.diff, "timeline": reader.timeline}[asked.mode]()
    moment = last_moment(asked.at or call.now, call.zone)
    nodes, edges = history.at(moment)
    selected = select(call, graph, ListedView(nodes.values(), edges.values()), request.query, wanted)
    return selected.model_copy(update={"mode": asked.mode, "at": moment})
