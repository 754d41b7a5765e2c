"""Listing a run graph's findings, and giving them a status."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from app.cli import layout, streams
from app.cli.options import command
from app.cli.session import Session
from vault import limits
from vault.errors import NotFound
from vault.model.display import counted
from vault.model.review import GROUPS, UNRATED
from vault.model.triage import Status, is_still_reported, note_of
from vault.operations.runs.reads import FIND, FindRequest, FoundNode
from vault.operations.runs.triage import TRIAGE, TriageRequest

_Command = TypeVar("_Command", bound=Callable[..., None])
_HEADINGS = ["ID", "SEVERITY", "STATUS", "WHERE", "FINDING", "NOTE"]


def _filters(function: _Command) -> _Command:
    for option in (
        click.option("--status", metavar="|".join(Status), help="Only those that have this status now."),
        click.option("--severity", metavar="SEVERITY", help="Only those of this severity."),
        click.option("--file", metavar="PATH", help="Only those in this file, from the project's top."),
        click.option("--tool", metavar="NAME", help="Only what this analyser or agent reported."),
        click.option("--rule", metavar="ID", help="Only this rule's."),
    ):
        function = option(function)
    return function


@command(example="lockleaf findings review --tool bandit --status open")
@click.argument("graph_id")
@_filters
def findings(session: Session, graph_id: str, **filters: Any) -> None:
    """List a run graph's findings, with their ids and statuses."""
    found = _find(session, graph_id, **filters)
    session.print(found, layout.table(_HEADINGS, [*map(_row, found)]) if found else "No finding matches.")


@command(
    example='lockleaf triage review false_positive ID --note "The input is a constant"\n'
    "lockleaf triage review accepted --rule D102"
)
@click.argument("graph_id")
@click.argument("new_status", metavar="STATUS")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--note", metavar="TEXT", help="Why.")
@_filters
def triage(
    session: Session, graph_id: str, new_status: str, ids: tuple[str, ...], note: str | None, **filters: Any
) -> None:
    """Give findings a status: open, fixed, false_positive or accepted.

    Name them by id, or pick them with the filters.
    """
    if bool(ids) == any(filters.values()):
        raise click.UsageError("Give either ids, or filters such as --rule; `lockleaf findings` lists both.")
    chosen = list(ids) or [node.id for node in _find(session, graph_id, **filters)]
    if not chosen:
        raise NotFound("no finding matches; `lockleaf findings GRAPH_ID` lists them")
    arguments = {"graph_id": graph_id, "status": new_status, "note": note}
    first, *later = (
        session.client.call(
            TRIAGE, TriageRequest.parse(arguments | {"ids": chosen[n : n + limits.REQUEST_ITEMS]})
        )
        for n in range(0, len(chosen), limits.REQUEST_ITEMS)
    )
    for reply in later:
        first.updated += reply.updated
        first.unchanged += reply.unchanged
        first.previous += reply.previous
    for warning in first.warnings:
        streams.tell(f"warning: {warning}")
    already = f" {first.unchanged:,} had that status already." if first.unchanged else ""
    session.print(first, f"Marked {counted(first.updated, 'finding')} {first.status.words}.{already}")


def _find(
    session: Session, graph_id: str, rule: str | None, tool: str | None, **rest: Any
) -> list[FoundNode]:
    """The most severe first, and a linter's last within theirs. Rules and tools match in any letter case."""
    query = {"type": "finding", **rest}
    request = FindRequest.parse({"graph_id": graph_id, "query": query, "limit": limits.REQUEST_ITEMS})
    found: list[FoundNode] = []
    while True:
        page = session.client.call(FIND, request)
        found += [
            node
            for node in page.nodes
            if not node.superseded
            and (not rule or rule.casefold() == str(node.metadata.get("rule", "")).casefold())
            and (not tool or tool.casefold() in map(str.casefold, node.agents))
        ]
        if page.next_cursor is None:
            return sorted(found, key=_rank)
        request.cursor = page.next_cursor


def _rank(node: FoundNode) -> tuple[int, bool]:
    severity = node.metadata.get("severity")
    return GROUPS.index(severity if severity in GROUPS else UNRATED), node.metadata.get("security") is False


def _row(node: FoundNode) -> list[object]:
    metadata = node.metadata
    place = ":".join(str(metadata[name]) for name in ("file", "line") if name in metadata)
    status = "fixed, still reported" if is_still_reported(metadata) else node.status
    return [node.id, metadata.get("severity"), status, place, node.label, note_of(metadata)]
