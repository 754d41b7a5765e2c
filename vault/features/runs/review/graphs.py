"""Every run graph, counted from indexes alone."""

import numpy as np

from vault.access.call import Call
from vault.features.runs.listing import run_graphs, summary
from vault.indexes.catalog import Keys
from vault.model.graph import Space
from vault.model.review import ListedGraph
from vault.model.vocabulary import Fate, NodeType
from vault.operations.base import Nothing
from vault.operations.runs.review import ListedGraphs


def list_graphs(call: Call, request: Nothing) -> ListedGraphs:
    spaces = [space for space in run_graphs(call) if space.closed_at is None]
    spaces.sort(key=lambda space: (-call.governance.lifetimes.last_access(space).timestamp(), space.name))
    gone = call.indexes.catalog.due(call.now, Fate.DELETED)
    return ListedGraphs(
        graphs=[
            ListedGraph(
                **dict(summary(call, space, counted=False)),
                run_id=space.run or "",
                project=call.graph.project_name(space),
                project_id=space.project,
                findings=int(np.count_nonzero(~gone[finding_keys(call, space)])),
            )
            for space in spaces
        ]
    )


def finding_keys(call: Call, space: Space) -> Keys:
    """The keys of a graph's findings, including those that await deletion."""
    return np.array(call.graph.contents.keys([space.id], NodeType.FINDING), np.int64)
