"""Lists runs and their graphs. Only what the caller may read is counted, and no node is loaded."""

import numpy as np

from vault.access.call import Call
from vault.graph.contents import NodeHeader
from vault.model.graph import GraphSettings, Space
from vault.model.review import ListedGraph
from vault.model.runs import GraphCounts, GraphSummary, RunSummary
from vault.model.vocabulary import Fate, NodeType
from vault.operations.base import Nothing
from vault.operations.runs.lifecycle import Runs
from vault.operations.runs.review import ListedGraphs


def list_runs(call: Call, request: Nothing) -> Runs:
    runs: dict[tuple[str | None, str | None], RunSummary] = {}
    for space in sorted(open_graphs(call), key=call.governance.lifetimes.last_access, reverse=True):
        project = call.graph.project_name(space)
        run = RunSummary(run_id=space.run or "", project=project, project_id=space.project, graphs=[])
        with call.db.transaction(durable=False):
            runs.setdefault((space.project, space.run), run).graphs.append(summary(call, space))
    return Runs(runs=list(runs.values()))


def run_graphs(call: Call) -> list[Space]:
    """The run graphs that the caller may list, closed and expired ones included."""
    projects = call.caller.project_ids or [None]
    return [
        space
        for space in call.graph.spaces
        if space.kind == "run" and (call.caller.is_reviewer or space.project in projects)
    ]


def open_graphs(call: Call) -> list[Space]:
    return [space for space in run_graphs(call) if space.closed_at is None]


def summary(call: Call, space: Space, *, counted: bool = True) -> GraphSummary:
    lifetimes = call.governance.lifetimes
    end, is_due = lifetimes.end(space), lifetimes.is_due(space, call.now)
    return GraphSummary(
        graph_id=space.name,
        space=space.id,
        coordinator=space.creator,
        persist=(space.settings or GraphSettings()).persist,
        created_at=space.created_at,
        last_accessed_at=lifetimes.last_access(space),
        counts=counts(call, space) if counted and call.gate.may_enter(space) else None,
        expires_at=end.at if end else None,
        expiry_cause=end.cause if end else None,
        state="expired" if is_due else "warned" if lifetimes.notice(space) else "active",
    )


def readable_nodes(call: Call, space: Space) -> list[NodeHeader]:
    now = call.now.timestamp()

    def is_withheld(node: NodeHeader) -> bool:
        is_over = node.is_archived or (node.expires_at is not None and node.expires_at <= now)
        return is_over and (node.fate is Fate.DELETED or not call.caller.is_reviewer)

    nodes = call.graph.contents.headers(space.id)
    return [node for node in nodes if not is_withheld(node) and call.gate.may_read_label(node.label)]


def counts(call: Call, space: Space) -> GraphCounts:
    nodes = readable_nodes(call, space)
    keys = {node.key for node in nodes}
    return GraphCounts(
        nodes=len(nodes),
        edges=sum(map(keys.issuperset, call.graph.contents.edge_ends([space.id]))),
        findings=sum(node.type is NodeType.FINDING for node in nodes),
    )


def list_graphs(call: Call, request: Nothing) -> ListedGraphs:
    spaces = open_graphs(call)
    spaces.sort(key=lambda space: (-call.governance.lifetimes.last_access(space).timestamp(), space.name))
    gone = call.indexes.catalog.due(call.now, Fate.DELETED)
    return ListedGraphs(
        graphs=[
            ListedGraph(
                **dict(summary(call, space, counted=False)),
                run_id=space.run or "",
                project=call.graph.project_name(space),
                project_id=space.project,
                findings=int(np.count_nonzero(~gone[call.graph.contents.keys([space.id], NodeType.FINDING)])),
            )
            for space in spaces
        ]
    )
