"""The queue of requests that wait for a person."""

import click

from app.cli import deciding, prompts, streams
from app.cli.cards import full_card, grant_card, listed_card
from app.cli.commands.serve import serve
from app.cli.options import command, group
from app.cli.session import Session
from vault.errors import Denied, Invalid
from vault.model.approvals import WITHHELD
from vault.model.cards import client_of
from vault.model.times import parse_duration
from vault.operations.approvals import DENY, LIST_APPROVALS, LIST_GRANTS, REVOKE, DenyRequest, OneApproval
from vault.operations.base import Nothing

_NONE_WAITING = "No request is waiting."

approvals = group(
    "approvals",
    "List, approve or deny agents' requests for secrets.",
    example="lockleaf approvals list\nlockleaf approvals approve",
)
approvals.add_command(serve)


@command("list", parent=approvals, example="lockleaf approvals list --json")
def list_pending(session: Session) -> None:
    """List the requests that are waiting.

    It covers this project and the global store; with --passphrase-file, every project.
    """
    pending = session.client.call(LIST_APPROVALS, Nothing()).approvals
    cards = "\n\n".join(map(listed_card, pending))
    if WITHHELD in cards:
        cards += "\n\n`lockleaf approvals approve` takes the passphrase, and shows what is withheld."
    session.print(pending, cards or _NONE_WAITING)


@command(parent=approvals, example="lockleaf approvals approve\nlockleaf approvals approve ID --for 15m")
@click.argument("id", required=False)
@click.option("--for", "span", metavar="DURATION", help="Cover this agent in this project so long, not once.")
@click.option("--while-running", is_flag=True, help="Cover only the client that asked, until it ends.")
def approve(session: Session, id: str | None, span: str | None, while_running: bool) -> None:
    """Let the agent have what it asked for, or carry out its held write.

    Without an ID it shows each waiting request, and asks what to do with it. With one, it shows what the
    sealed envelope proves, and asks first unless --passphrase-file is given.
    """
    try:
        extent = deciding.Extent(None if span is None else parse_duration(span), while_running)
    except ValueError as error:
        raise click.BadParameter(f"{error}.", param_hint="--for") from None
    if id is None:
        if extent.is_grant:
            raise click.UsageError("--for and --while-running need an ID; without one, you are asked.")
        _go_through_queue(session)
        return
    request, verified = session.reviewer.examine(OneApproval.parse({"id": id}).id)
    if while_running and client_of(request) is None:
        raise Invalid("--while-running: this request can't be bound to a running client; leave it out")
    streams.tell(full_card(request, verified))
    if extent.is_grant and request.kind != "export":
        deciding.tell_of_grant(request, with_client=while_running)
    if not session.passphrase_file and not prompts.confirm(f"Approve {extent.worded(request)}?"):
        raise Denied("not approved. The request is still waiting; `lockleaf approvals deny` refuses it")
    session.print(*deciding.approve(session.reviewer, request, verified, extent))


def _go_through_queue(session: Session) -> None:
    if not prompts.has_terminal():
        raise Invalid(
            "without an ID this asks a person, and there is no terminal to ask on. A person must run it in "
            "a terminal; a script gives the ID from `lockleaf approvals list`, and --passphrase-file"
        )
    waiting = session.reviewer.call(LIST_APPROVALS, Nothing()).approvals
    outcomes = []
    for number, request in enumerate(waiting, 1):
        streams.tell(f"\n{number} of {len(waiting)}")
        outcomes.append(deciding.decide(session.reviewer, request))
    session.print(outcomes, "" if waiting else _NONE_WAITING)
    if any(outcome["decision"] == "failed" for outcome in outcomes):
        session.fail()


@command(parent=approvals, example='lockleaf approvals deny ID --note "use the staging key"')
@click.argument("id")
@click.option("--note", help="Tell the agent why.")
def deny(session: Session, id: str, note: str | None) -> None:
    """Refuse a request."""
    request = DenyRequest.parse({"id": id, "note": note})
    session.reviewer.call(DENY, request)
    session.print({"id": request.id, "decision": "denied"}, "Denied.")


@command(parent=approvals, example="lockleaf approvals grants")
def grants(session: Session) -> None:
    """List the approvals that were given for a time, or while a client runs."""
    active = session.reviewer.call(LIST_GRANTS, Nothing()).grants
    session.print(active, "\n\n".join(map(grant_card, active)) or "No grant stands.")


@command(parent=approvals, example="lockleaf approvals revoke ID")
@click.argument("id")
def revoke(session: Session, id: str) -> None:
    """End an approval that was given for a time, or while a client runs."""
    request = OneApproval.parse({"id": id})
    session.reviewer.call(REVOKE, request)
    session.print({"id": request.id, "decision": "revoked"}, "Revoked.")
