"""The queue of requests that wait for a person."""

import shlex

import click

from app.cli import layout, prompts, streams
from app.cli.commands.serve import serve
from app.cli.options import command, group
from app.cli.session import Session
from vault.errors import Denied
from vault.model.approvals import EXPORT_NOTICE, GONE_NOTICE, TRUST_NOTICE, Approval, VerifiedSecret
from vault.model.times import format_duration, parse_duration
from vault.operations.approvals import DENY, LIST_APPROVALS, LIST_GRANTS, REVOKE, DenyRequest, OneApproval
from vault.operations.base import Nothing

approvals = group(
    "approvals",
    "List, approve or deny agents' requests for secrets.",
    example="lockleaf approvals list\nlockleaf approvals approve ID",
)
approvals.add_command(serve)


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
    """Let the agent have what it asked for, or carry out its held write.

    It shows what the sealed envelope proves, and asks first unless --passphrase-file is given.
    """
    try:
        duration = None if span is None else parse_duration(span)
    except ValueError as error:
        raise click.BadParameter(f"{error}.", param_hint="--for") from None
    request, verified = session.reviewer.examine(OneApproval.parse({"id": id}).id)
    extent = f"for {format_duration(duration)}" if duration else "once"
    streams.tell(_describe(request, verified))
    if request.kind == "run":
        streams.tell(TRUST_NOTICE)
    if request.kind == "export":
        streams.tell(EXPORT_NOTICE)
    if request.kind == "write" and duration:
        streams.tell("Until that time is up, this agent's other writes to the global store need no approval.")
    if not session.passphrase_file and not prompts.confirm(f"Approve {extent}?"):
        raise Denied("not approved. The request is still waiting; `lockleaf approvals deny` refuses it")
    gone = session.reviewer.approve(request.id, verified, duration).gone
    result = {
        "id": request.id,
        "decision": "approved",
        "for": format_duration(duration) if duration else None,
        "secret": verified,
    }
    token = ""
    if request.kind == "export":
        result["approval_token"], token = request.id, f" Its approval_token is {request.id}"
    if gone:
        session.print({**result, "gone": True}, f"Approved {extent}. {GONE_NOTICE}{token}")
    else:
        session.print(result, f"Approved {extent}.{token}")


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
    """List the approvals that were given for a time."""
    active = session.reviewer.call(LIST_GRANTS, Nothing()).grants
    described = [
        layout.fields({**_claims(grant), "For": grant.title, "Until": grant.expires_at}) for grant in active
    ]
    session.print(active, "\n\n".join(described) or "No grant stands.")


@command(parent=approvals, example="lockleaf approvals revoke ID")
@click.argument("id")
def revoke(session: Session, id: str) -> None:
    """End an approval that was given for a time."""
    request = OneApproval.parse({"id": id})
    session.reviewer.call(REVOKE, request)
    session.print({"id": request.id, "decision": "revoked"}, "Revoked.")


def _claims(request: Approval) -> dict[str, object]:
    return {
        "Request": request.id,
        "Kind": request.kind,
        "Asked": request.requested_at,
        "Agent": request.agent,
        "Project": request.project or "none",
        "Write" if request.kind == "write" else "Reason": request.reason,
        "Command": shlex.join(request.command),
        "Destination": request.destination,
        "Gone": GONE_NOTICE if request.gone else None,
    }


def _describe(request: Approval, verified: VerifiedSecret | None) -> str:
    if verified is None:
        return layout.fields({**_claims(request), "For": request.title, "Memory": request.memory})
    claims = _claims(request)
    if request.kind == "write":
        claims["Memory"] = request.title if request.memory else None
        proved = f"Store: {verified.store}\n{verified.stub}"
    else:
        claims["Store today"] = verified.sealed_in and verified.store
        store = {"Sealed in": verified.sealed_in} if verified.sealed_in else {"Store": verified.store}
        proved = layout.fields({"Secret": verified.id, **store, "Stub": verified.stub})
    return f"{layout.fields(claims)}\n\nVerified with your key:\n{layout.quoted(proved)}\n"
