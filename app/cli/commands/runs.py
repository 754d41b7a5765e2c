"""Listing runs, ending one, and keeping an idle graph."""

import click

from app.cli import layout
from app.cli.options import command, group
from app.cli.session import Session
from vault.model.runs import GraphSummary, RunSummary
from vault.operations.base import Nothing
from vault.operations.runs.graphs import GraphRequest
from vault.operations.runs.lifecycle import END_RUN, KEEP_GRAPH, LIST_RUNS, EndRunRequest

runs = group("runs", "List runs and their graphs, or end one.", example="lockleaf runs list")

_HEADINGS = ["PROJECT", "RUN", "GRAPH", "NODES", "FINDINGS", "PERSIST", "STATE", "EXPIRES"]


@command("list", parent=runs, example="lockleaf runs list\nlockleaf runs list --run-id nightly")
def list_runs(session: Session) -> None:
    """List this project's runs, or with --passphrase-file every project's.

    Counts are of what the caller may read, so another run's show only with its --run-id.
    """
    listed = session.client.call(LIST_RUNS, Nothing()).runs
    rows = [_row(run, graph) for run in listed for graph in run.graphs]
    session.print(listed, layout.table(_HEADINGS, rows) if rows else "No run has a graph.")


@command(parent=runs, example="lockleaf runs end nightly")
@click.argument("run_id", required=False)
def end(session: Session, run_id: str | None) -> None:
    """End a run, and delete its graphs for good, except those made with persist.

    Without RUN_ID it is the run of --run-id, or else the one that this project's agents share.
    """
    request = EndRunRequest.parse({"run_id": run_id})
    session.run = session.run or request.run_id
    reply = session.client.call(END_RUN, request)
    lines = [
        f"Ended the run {reply.run_id}.",
        *(f"Deleted {graph_id}." for graph_id in reply.deleted),
        *(f"Kept {graph.graph_id}: {graph.reason}." for graph in reply.kept),
    ]
    session.print(reply, "\n".join(map(layout.one_line, lines)))


@command(parent=runs, example="lockleaf runs keep review --run-id nightly")
@click.argument("graph_id")
def keep(session: Session, graph_id: str) -> None:
    """Restart a graph's idle countdown, even if it has run out. It needs the passphrase."""
    graph = session.reviewer.call(KEEP_GRAPH, GraphRequest.parse({"graph_id": graph_id}))
    name = layout.one_line(graph.graph_id)
    if graph.state == "expired":
        remedy = "raise its limit under temporal_retention.graph_level_expiry in the policy"
        session.print(graph, f"{name} has expired by its {graph.expiry_cause}; to keep it, {remedy}.")
        session.fail()
    session.print(graph, f"{name} expires: {_expiry(graph)}.")


def _row(run: RunSummary, graph: GraphSummary) -> list[object]:
    counts = (graph.counts.nodes, graph.counts.findings) if graph.counts else (None, None)
    persist = "yes" if graph.persist else "no"
    return [run.project, run.run_id, graph.graph_id, *counts, persist, graph.state, _expiry(graph)]


def _expiry(graph: GraphSummary) -> str:
    return f"{layout.one_line(graph.expires_at)} ({graph.expiry_cause})" if graph.expires_at else "never"
