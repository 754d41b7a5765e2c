"""Countdowns, and erasing a memory for good."""

from typing import Any, get_args

import click

from app.cli import countdowns, layout, prompts, streams
from app.cli.options import command, group
from app.cli.session import Session
from vault.errors import Denied
from vault.model.display import counted
from vault.model.views import RetentionState
from vault.operations.retention import (
    EXTEND,
    LIST_RETENTION,
    PIN,
    PURGE,
    UNPIN,
    ExtendRequest,
    Overridden,
    RetainedPage,
    RetentionRequest,
    SomeMemories,
)

retention = group(
    "retention",
    "List countdowns; extend, pin or unpin a memory.",
    example="lockleaf retention list\nlockleaf retention pin ID",
)
ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@command("list", parent=retention, example="lockleaf retention list\nlockleaf retention list --level secret")
@click.option(
    "--state",
    type=click.Choice(get_args(RetentionState), case_sensitive=False),
    multiple=True,
    help="Only memories in this state.",
)
@click.option("--level", help="Only public, normal, sensitive or secret memories.")
@countdowns.paging_options
def list_countdowns(
    session: Session, state: tuple[str, ...], level: str | None, limit: int | None, cursor: str | None
) -> None:
    """List what will happen to each memory, soonest first.

    It covers this project and the global store; with --passphrase-file, every project.
    """
    withheld = 0

    def fetch(paging: dict[str, Any]) -> RetainedPage:
        nonlocal withheld
        request = RetentionRequest.parse({"state": state, "level": level, **paging})
        page = session.client.call(LIST_RETENTION, request)
        withheld = 0 if session.passphrase_file else page.counts["archived"]
        return page

    countdowns.print_list(session, fetch, limit, cursor, "No memory to list.")
    if withheld:
        streams.tell(f"Not listed: {withheld:,} archived. A person can run `lockleaf archive list`.")


@command(
    parent=retention,
    example="lockleaf retention extend ID --by 30d\nlockleaf retention extend ID --until 2030-01-31",
)
@ids_argument
@click.option("--by", "--for", metavar="DURATION", help="So much longer.  [default: its level's period]")
@click.option("--days", type=click.FloatRange(min=0, min_open=True), metavar="N", help="The same, in days.")
@click.option("--until", metavar="TIME", help="Up to this time.")
def extend(
    session: Session, ids: tuple[str, ...], by: str | None, days: float | None, until: str | None
) -> None:
    """Put off the end of a countdown, or of a ttl."""
    if sum(way is not None for way in (by, days, until)) > 1:
        raise click.UsageError("Give only one of --by, --days and --until.")
    request = ExtendRequest.parse({"ids": ids, "by": by if days is None else f"{days:f}d", "until": until})
    print_overridden(session, session.reviewer.call(EXTEND, request))


@command(parent=retention, example="lockleaf retention pin ID")
@ids_argument
def pin(session: Session, ids: tuple[str, ...]) -> None:
    """Stop a countdown, and drop any ttl."""
    request = SomeMemories.parse({"ids": ids})
    print_overridden(session, session.reviewer.call(PIN, request))


@command(parent=retention, example="lockleaf retention unpin ID")
@ids_argument
def unpin(session: Session, ids: tuple[str, ...]) -> None:
    """Start a pinned memory's countdown again, from now."""
    request = SomeMemories.parse({"ids": ids})
    print_overridden(session, session.reviewer.call(UNPIN, request))


@command(example="lockleaf purge ID")
@ids_argument
@click.option("--yes", "-y", is_flag=True, help="Don't ask first.")
def purge(session: Session, ids: tuple[str, ...], yes: bool) -> None:
    """Erase a memory and its history for good.

    It needs the passphrase, and asks first unless --yes or --passphrase-file is given.
    """
    request = SomeMemories.parse({"ids": ids})
    reviewer = session.reviewer
    question = f"Erase {counted(len(set(ids)), 'memory', 'memories')} for good?"
    if not (yes or session.passphrase_file or prompts.confirm(question)):
        raise Denied("not confirmed, so nothing was erased")
    reply = reviewer.call(PURGE, request)
    if reply.sessions:
        quoting = (
            f"{counted(len(reply.sessions), 'session')} may quote it: {layout.one_line(reply.sessions)}."
        )
        if not (yes or session.passphrase_file) and prompts.confirm(f"{quoting} Erase those too?"):
            erased = reviewer.call(PURGE, SomeMemories.parse({"ids": reply.sessions})).purged
            reply.purged, reply.sessions = [*reply.purged, *erased], []
        else:
            streams.warn(f"{quoting} To erase those too: lockleaf purge {' '.join(reply.sessions)}")
    session.print(reply, f"Purged {layout.one_line(reply.purged)}")


def print_overridden(session: Session, reply: Overridden) -> None:
    session.print(reply, lambda: countdowns.table(reply.memories))
