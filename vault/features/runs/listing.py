"""The runs of the caller's project, or of every project for the reviewer."""

from vault.access.call import Call
from vault.features.runs.counts import counts
from vault.model.graph import GraphSettings, Space
from vault.model.runs import GraphSummary, RunSummary
from vault.operations.base import Nothing
from vault.operations.runs.lifecycle import Runs


def list_runs(call: Call, request: Nothing) -> Runs:
    runs: dict[tuple[str | None, str | None], RunSummary] = {}
    spaces = [space for space in run_graphs(call) if space.closed_at is None]
    for space in sorted(spaces, key=call.governance.lifetimes.last_access, reverse=True):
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
