"""Hiding a memory, bringing it back, and taking a correction back."""

from typing import Any

import click

from app.cli import layout, prompts
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.errors import Denied
from vault.operations.memory import FORGET, REVERT, UNDO, OneMemory, OneOrMore

_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@command(example="lockleaf forget ID\nlockleaf forget ID ID")
@_ids
@request_flags(OneOrMore, skip={"id", "ids"})
def forget(session: Session, ids: tuple[str, ...], **arguments: Any) -> None:
    """Hide memories at once, all or none. It can be undone for 7 days."""
    request = _request(ids, arguments)
    reply = session.client.call(FORGET, request)
    until, them = layout.one_line(reply.undo_until), "them" if len(reply.ids) > 1 else "it"
    undo_it = f"lockleaf undo {' '.join(request.distinct())}"
    session.print(reply, f"Forgotten. Until {until}, `{undo_it}` brings {them} back.")


@command(example="lockleaf undo ID\nlockleaf undo ID ID")
@_ids
@request_flags(OneOrMore, skip={"id", "ids"})
def undo(session: Session, ids: tuple[str, ...], **arguments: Any) -> None:
    """Bring back forgotten memories, all or none.

    It also restores a link that was removed or ended, given the edge's id from `lockleaf audit`.
    """
    request = _request(ids, arguments)
    reply = session.client.call(UNDO, request)
    session.print(reply, "\n".join(f"Restored {each}" for each in request.distinct()))


@command(example="lockleaf revert ID")
@click.argument("id")
@request_flags(OneMemory, skip={"id"})
def revert(session: Session, **arguments: Any) -> None:
    """Take a correction back, given its id or the original's.

    The original returns, and the correction is forgotten. A secret needs the passphrase.
    """
    request = OneMemory.parse(arguments)
    try:
        reply = session.client.call(REVERT, request)
    except Denied:
        if session.passphrase_file or not prompts.has_terminal():
            raise
        reply = session.reviewer.call(REVERT, request)
    lines = [f"Restored {each}" for each in (reply.id, *reply.also)]
    if reply.forgotten:
        until = layout.one_line(reply.undo_until)
        lines.append(
            f"Its correction is forgotten. Until {until}, `lockleaf undo {reply.forgotten}` redoes it."
        )
    session.print(reply, "\n".join([*lines, *reply.warnings]))


def _request(ids: tuple[str, ...], arguments: dict[str, Any]) -> OneOrMore:
    return OneOrMore.parse(arguments | ({"id": ids[0]} if len(ids) == 1 else {"ids": list(ids)}))
