"""Run graphs, and how long each has left."""

from datetime import datetime

from textual.content import Content

from vault.clock import Clock
from vault.model.display import counted
from vault.model.review import ListedGraph
from widgets.line_table import Column
from widgets.retention.countdown import CLOCK_WIDTH, bar, clock
from widgets.text import dotted, line
from widgets.times import relative

_CAUSES = {
    "idle": "unless an agent uses it, or you keep it",
    "age": "at the policy's limit on a graph's age",
    "size": "for being over the policy's limit on size",
}


def graph_columns(now: Clock) -> list[Column[ListedGraph]]:
    return [
        *_naming_columns(project_needs=0),
        Column("Used", lambda g, _: line(relative(g.last_accessed_at, now()), "$muted"), 14, needs=100),
        Column("Expires", lambda graph, _: _expiry(graph, now()), 15),
    ]


def countdown_columns(now: Clock) -> list[Column[ListedGraph]]:
    return [
        Column("Time left", lambda graph, _: _time_left(graph, now()), CLOCK_WIDTH, right=True),
        Column("", lambda graph, width: _bar(graph, now(), width), 4, share=1),
        Column("Limit", lambda graph, _: Content(graph.expiry_cause or ""), 5),
        *_naming_columns(project_needs=90),
    ]


def _naming_columns(project_needs: int) -> list[Column[ListedGraph]]:
    return [
        Column("Graph", lambda graph, _: line(graph.graph_id), share=3),
        Column("Run", lambda graph, _: line(graph.run_id), share=2),
        Column("Project", lambda g, _: line(g.project or "none", "$muted"), share=2, needs=project_needs),
        Column("Findings", lambda graph, _: Content(f"{graph.findings:,}"), 8, right=True),
    ]


def described(graph: ListedGraph, now: datetime) -> Content:
    if graph.expires_at is None or graph.expiry_cause is None:
        outlook = "It has no end, while one of its nodes is pinned or retention is off."
    elif graph.expires_at <= now:
        outlook = "Has expired: withheld from agents, and deleted once its warning has stood."
    else:
        outlook = f"Ends with all its nodes {relative(graph.expires_at, now)}, {_CAUSES[graph.expiry_cause]}."
    facts = dotted(
        line(graph.project or "no project", "$muted"),
        line(f"coordinator {graph.coordinator}", "$muted"),
        line(f"used {relative(graph.last_accessed_at, now)}", "$muted"),
        line("outlasts its run", "$muted") if graph.persist else None,
    )
    return Content("\n").join([Content(outlook), facts, named(graph)])


def named(graph: ListedGraph) -> Content:
    return dotted(line(graph.graph_id, "bold"), Content(counted(graph.findings, "finding")))


def _expiry(graph: ListedGraph, now: datetime) -> Content:
    if graph.expires_at is None:
        return Content.styled("never", "$muted")
    if graph.expires_at <= now:
        return Content.styled("! expired", "bold $expiring")
    when = relative(graph.expires_at, now)
    return line(f"! {when}", "$expiring") if graph.state == "warned" else line(when, "$muted")


def _time_left(graph: ListedGraph, now: datetime) -> Content:
    if graph.expires_at is None or graph.expires_at <= now:
        return _expiry(graph, now)
    if graph.state == "warned":
        return Content.styled("! ", "bold $expiring") + clock(graph.expires_at, now, "$expiring")
    return clock(graph.expires_at, now)


def _bar(graph: ListedGraph, now: datetime, width: int) -> Content:
    if graph.expires_at is None:
        return Content()
    return bar(graph.expires_at, now, width, "$primary" if graph.state == "active" else "$expiring")
