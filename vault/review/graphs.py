"""Every run graph, counted from indexes alone."""

import numpy as np

from vault.call import Call
from vault.model.graph import Space
from vault.model.review import ListedGraph
from vault.model.vocabulary import Fate
from vault.operations.base import Nothing
from vault.operations.review import ListedGraphs
from vault.retrieval.catalog import Keys
from vault.runs.listing import run_graphs, summary


def list_graphs(call: Call, request: Nothing) -> ListedGraphs:
    spaces = [space for space in run_graphs(call) if space.closed_at is None]
    spaces.sort(key=lambda space: (-call.engine.lifetimes.last_access(space).timestamp(), space.name))
    gone = call.engine.catalog.due(call.now, Fate.DELETED)
    return ListedGraphs(
        graphs=[
            ListedGraph(
                **dict(summary(call, space, counted=False)),
                run_id=space.run or "",
                project=call.engine.graph.project_name(space),
                project_id=space.project,
                findings=int(np.count_nonzero(~gone[finding_keys(call, space)])),
            )
            for space in spaces
        ]
    )


def finding_keys(call: Call, space: Space) -> Keys:
    """Those that await deletion are among them."""
    query = "SELECT key FROM nodes WHERE space = ? AND type = 'finding' AND hidden = 0"
    return np.array(call.db.column(query, (space.id,)), np.int64)
