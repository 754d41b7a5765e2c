"""The queue of requests that wait for a person."""

import click

from app.cli import layout, prompts, streams
from app.cli.options import command, group
from app.cli.session import Session
from vault.errors import Denied
from vault.model.approvals import Approval, VerifiedSecret
from vault.model.times import format_duration, parse_duration
from vault.operations.approvals import DENY, LIST_APPROVALS, DenyRequest, OneApproval
from vault.operations.base import Nothing

approvals = group(
    "approvals",
    "List, approve or deny agents' requests for secrets.",
    example="lockleaf approvals list\nlockleaf approvals approve ID",
)


@command("list", parent=approvals, example="lockleaf approvals list --json")
def list_pending(session: Session) -> None:
    """List the requests that are waiting.

    It covers this project and the global store; with --passphrase-file, every project.
    """
    pending = session.client.call(LIST_APPROVALS, Nothing()).approvals
    described = [layout.fields({**_claims(request), "For": request.title}) for request in pending]
    session.print(pending, "\n\n".join(described) or "No request is waiting.")


@command(parent=approvals, example="lockleaf approvals approve ID\nlockleaf approvals approve ID --for 15m")
@click.argument("id")
@click.option("--for", "span", metavar="DURATION", help="Cover this agent in this project so long, not once.")
def approve(session: Session, id: str, span: str | None) -> None:
    """Let the agent read the secret that it asked for.

    It shows what the sealed envelope proves, and asks first unless --passphrase-file is given.
    """
    try:
        duration = None if span is None else parse_duration(span)
    except ValueError as error:
        raise click.BadParameter(f"{error}.", param_hint="--for") from None
    request, verified = session.reviewer.examine(OneApproval.parse({"id": id}).id)
    extent = f"for {format_duration(duration)}" if duration else "once"
    streams.tell(_describe(request, verified))
    if not session.passphrase_file and not prompts.confirm(f"Approve {extent}?"):
        raise Denied("not approved. The request is still waiting; `lockleaf approvals deny` refuses it")
    session.reviewer.approve(request.id, verified, duration)
    result = {
        "id": request.id,
        "decision": "approved",
        "for": format_duration(duration) if duration else None,
        "secret": verified,
    }
    session.print(result, f"Approved {extent}.")


@command(parent=approvals, example='lockleaf approvals deny ID --note "use the staging key"')
@click.argument("id")
@click.option("--note", help="Tell the agent why.")
def deny(session: Session, id: str, note: str | None) -> None:
    """Refuse a request."""
    request = DenyRequest.parse({"id": id, "note": note})
    session.reviewer.call(DENY, request)
    session.print({"id": request.id, "decision": "denied"}, "Denied.")


def _claims(request: Approval) -> dict[str, object]:
    return {
        "Request": request.id,
        "Asked": request.requested_at,
        "Agent": request.agent,
        "Project": request.project or "none",
        "Reason": request.reason,
    }


def _describe(request: Approval, verified: VerifiedSecret | None) -> str:
    if verified is None:
        return layout.fields({**_claims(request), "For": request.title, "Memory": request.memory})
    proved = layout.fields({"Secret": verified.id, "Store": verified.store, "Stub": verified.stub})
    return f"{layout.fields(_claims(request))}\n\nVerified with your key:\n{layout.quoted(proved)}\n"
