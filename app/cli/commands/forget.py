"""Hiding a memory, and bringing it back."""

from typing import Any

import click

from app.cli import layout
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.operations.memory import FORGET, UNDO, OneMemory


@command(example="lockleaf forget ID")
@click.argument("id")
@request_flags(OneMemory, skip={"id"})
def forget(session: Session, **arguments: Any) -> None:
    """Hide a memory at once. It can be undone for 7 days."""
    reply = session.client.call(FORGET, OneMemory.parse(arguments))
    until = layout.one_line(reply.undo_until)
    session.print(reply, f"Forgotten. Until {until}, `lockleaf undo {reply.id}` brings it back.")


@command(example="lockleaf undo ID")
@click.argument("id")
@request_flags(OneMemory, skip={"id"})
def undo(session: Session, **arguments: Any) -> None:
    """Bring back a forgotten memory."""
    reply = session.client.call(UNDO, OneMemory.parse(arguments))
    session.print(reply, f"Restored {reply.id}")
