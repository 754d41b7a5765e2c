"""Past sessions of coding clients."""

from typing import Any

import click

from app.cli import layout, streams
from app.cli.options import command, group
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.errors import NotFound
from vault.operations.memory import FORGET, OneOrMore
from vault.operations.recall import RECALL, RecallRequest
from vault.operations.sessions import LIST_SESSIONS, READMIT_SESSION, FoundSession, ListSessions, OneSession

_PAGE_TOKENS = 1_000_000

sessions = group(
    "sessions",
    "List, read and forget past sessions.",
    example="lockleaf sessions list\nlockleaf sessions show ID",
)


@command("list", parent=sessions, example="lockleaf sessions list --limit 10")
@request_flags(ListSessions)
def list_sessions(session: Session, **flags: Any) -> None:
    """List sessions, the newest first.

    It covers this project; with --passphrase-file, every project and folder.
    """
    reply = session.client.call(LIST_SESSIONS, ListSessions.parse(flags))
    rows = [(each.id, each.at, each.client, each.place, each.title) for each in reply.sessions]
    none = "There is no session here. `lockleaf capture on` or `lockleaf import` takes them in."
    session.print(
        reply, layout.table(("ID", "LAST TURN", "CLIENT", "PLACE", "TITLE"), rows) if rows else none
    )
    if reply.next_cursor and not session.as_json:
        streams.tell(f"There is more: add --cursor {reply.next_cursor}")


@command(parent=sessions, example="lockleaf sessions show ID")
@click.argument("id")
def show(session: Session, **arguments: Any) -> None:
    """Print a whole session, as it is stored."""
    pages = _pages(session, RecallRequest.parse(arguments | {"budget_tokens": _PAGE_TOKENS}))
    whole = pages[0].model_copy(update={"passage": "\n".join(page.passage for page in pages)})
    session.print(whole, describe_session(whole))


@command(parent=sessions, example="lockleaf sessions forget ID")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def forget(session: Session, ids: tuple[str, ...]) -> None:
    """Hide sessions at once, and erase them in 7 days. They are not captured again."""
    for each in ids:
        if not session.client.call(RECALL, RecallRequest.parse({"id": each})).sessions:
            raise NotFound(f"{each} is a memory, so nothing was forgotten; use `lockleaf forget`")
    reply = session.client.call(FORGET, OneOrMore.parse({"id": ids[0]} if len(ids) == 1 else {"ids": ids}))
    until = layout.one_line(reply.undo_until)
    session.print(reply, f"Forgotten. Until {until}, `lockleaf undo {' '.join(ids)}` takes that back.")


@command(parent=sessions, example="lockleaf sessions readmit ID")
@click.argument("id")
def readmit(session: Session, **arguments: Any) -> None:
    """Let an erased session be taken in again. It needs the passphrase."""
    reply = session.reviewer.call(READMIT_SESSION, OneSession.parse(arguments))
    session.print(reply, "It can be captured or imported again.")


def describe_session(found: FoundSession) -> str:
    marks = [
        f"session {found.id}",
        found.at,
        found.client,
        found.branch and f"on {found.branch}",
        found.outside and "read outside text",
        found.dormant and "dormant",
        found.files and f"changed {', '.join(found.files)}",
    ]
    heading = "  ".join(layout.one_line(mark) for mark in marks if mark)
    return f"{heading}\n{layout.quoted(found.title)}\n{layout.quoted(found.passage)}"


def _pages(session: Session, request: RecallRequest) -> list[FoundSession]:
    pages: list[FoundSession] = []
    while not pages or request.cursor:
        reply = session.client.call(RECALL, request)
        if not reply.sessions:
            raise NotFound("that id is a memory's; use `lockleaf show`")
        pages += reply.sessions
        request.cursor = reply.next_cursor
    return pages
