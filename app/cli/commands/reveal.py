"""Reading a secret."""

import sys
from typing import Any

import click

from app.cli import streams
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from app.cli.tickets import offering_ticket, ticket_option
from vault.operations.approvals import REVEAL, Revealed, RevealRequest
from vault.operations.memory import SHOW, OneMemory


@command(example='lockleaf reveal ID --reason "run the staging migration"')
@click.argument("id")
@request_flags(RevealRequest, skip={"id"})
@ticket_option
def reveal(session: Session, **arguments: Any) -> None:
    """Ask a person for a secret, and print it once they approve.

    If the wait runs out, the request stays in the queue and the error gives a ticket for it. With
    --passphrase-file you are that person: the secret is opened at once, and the read is audited.
    """
    revealed = _open(session, arguments) if session.passphrase_file else _ask(session, arguments)
    if session.as_json or sys.stdout.isatty():
        session.print(revealed, revealed.text)
    else:
        # A script needs the very characters that were stored, and no line ending.
        streams.print_document(revealed.text)


def _ask(session: Session, arguments: dict[str, Any]) -> Revealed:
    if arguments["reason"] is None:
        raise click.UsageError("Give --reason: the person who decides will read it.")
    request = RevealRequest.parse(arguments)
    client = session.client
    if request.wait_seconds and sys.stderr.isatty():
        streams.tell("Asking. A person decides in `lockleaf`, or with `lockleaf approvals approve`.")
    with offering_ticket(session):
        return client.call(REVEAL, request)


def _open(session: Session, arguments: dict[str, Any]) -> Revealed:
    wanted = OneMemory.parse({name: arguments.get(name) for name in OneMemory.model_fields})
    memory = session.reviewer.call(SHOW, wanted)
    content = session.reviewer.read_secret(memory.id) if memory.sealed else memory
    return Revealed(**{**content.model_dump(include=set(Revealed.model_fields)), "id": memory.id})
