"""Tickets. An approval belongs to the connection that asked; a ticket lets a later command use it."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from app.cli.options import into_session
from app.cli.session import Session
from vault.errors import ApprovalPending

ticket_option = click.option(
    "--ticket",
    metavar="TICKET",
    expose_value=False,
    callback=into_session,
    help="Pick up the outcome of a request that was still pending.",
)


class StillPending(ApprovalPending):
    def __init__(self, message: str, ticket: str) -> None:
        super().__init__(
            f"{message.rstrip('.')}. To pick up the outcome, run this again with --ticket {ticket}"
        )
        self.ticket = ticket


@contextmanager
def offering_ticket(session: Session) -> Iterator[None]:
    """Wraps a call that may wait for a person, and offers a ticket if it is still pending."""
    try:
        yield
    except ApprovalPending as error:
        raise StillPending(error.message, session.ticket) from None
    except KeyboardInterrupt:
        # Not at the top: every command loads this module, and most need no pydantic.
        from app.client.connection import Client
        from vault.operations.approvals import KEEP_REQUESTS
        from vault.operations.base import Nothing

        # On a connection of its own, since the first is still owed a reply.
        with Client(session.home, session.identity) as aside:
            aside.call(KEEP_REQUESTS, Nothing())
        raise StillPending("stopped waiting for a decision", session.ticket) from None
