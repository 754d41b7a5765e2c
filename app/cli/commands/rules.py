"""The rules that head every briefing."""

import click

from app.cli import layout, streams
from app.cli.options import command, group
from app.cli.session import Session
from vault.operations.base import Scoped
from vault.operations.rules import CONFIRM_RULES, LIST_RULES, ConfirmRequest, ListedRule

rules = group("rules", "List and confirm rules.", example="lockleaf rules list\nlockleaf rules confirm ID")


@command("list", parent=rules, example="lockleaf rules list")
def list_rules(session: Session) -> None:
    """List the rules, those that wait to be confirmed first.

    It covers this project and the global store; with --passphrase-file, every project.
    """
    _print(session, session.client.call(LIST_RULES, Scoped()).rules)


@command(parent=rules, example="lockleaf rules confirm ID")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def confirm(session: Session, ids: tuple[str, ...]) -> None:
    """Put a global rule in force, and guard any rule against agents' changes."""
    request = ConfirmRequest.parse({"ids": ids})
    _print(session, session.reviewer.call(CONFIRM_RULES, request).rules)


def _print(session: Session, listed: list[ListedRule]) -> None:
    none = "There is no rule. Store one with `lockleaf remember --always TEXT`."
    session.print(
        [rule.model_dump(mode="json") for rule in listed], "\n\n".join(map(_describe, listed)) or none
    )
    if left_out := sum(rule.left_out for rule in listed):
        streams.warn(f"the briefing has no room for {left_out:,} of the rules; shorten or forget some")


def _describe(rule: ListedRule) -> str:
    state = "confirmed" if rule.confirmed else "in force, not confirmed"
    marks = [
        rule.project or rule.location,
        f"by {rule.by}",
        state if rule.in_force else "WAITS for `lockleaf rules confirm`",
        rule.paths and f"for {layout.one_line(rule.paths)}",
        rule.expires_at and f"until {layout.one_line(rule.expires_at)}",
        rule.left_out and "LEFT OUT of the briefing",
    ]
    heading = layout.one_line("; ".join(str(mark) for mark in marks if mark))
    return f"{rule.id}  {heading}\n{layout.quoted(rule.text)}"
