"""Storing a memory."""

from typing import Any

import click

from app.cli import layout, streams
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.model.vocabulary import Level
from vault.operations.memory import REMEMBER, RememberReply, RememberRequest, Stored


@command(
    example='lockleaf remember "Staging listens on port 8443" --about staging --tags deploy,ports\n'
    'lockleaf remember - --level secret --title "Staging database password" < password.txt'
)
@click.argument("text", required=False)
@click.option("--steps", "--step", multiple=True, metavar="TEXT", help="A skill's step; repeat it for each.")
@click.option("--path", "--paths", "paths", multiple=True, metavar="GLOB", help="Files that the rule is for.")
@request_flags(RememberRequest, skip={"text", "steps", "paths"})
def remember(session: Session, /, text: str | None, steps: tuple[str, ...], **flags: Any) -> None:
    """Store a memory. Credentials in it are sealed.

    With `-` as TEXT it reads standard input, which keeps a secret out of the shell's history.
    """
    if text is None and flags["items"] is None and flags["id"] is None:
        raise click.UsageError("Give the TEXT to remember, `-` for standard input, or --items.")
    # A step may hold commas, so only a lone value is read as a list.
    flags["steps"] = steps[0] if len(steps) == 1 else list(steps) or None
    flags["paths"] = ",".join(flags["paths"]) or None
    request = RememberRequest.parse({"text": text and streams.text_or_stdin(text), **flags})
    reply = session.client.call(REMEMBER, request)
    stored: list[Stored | RememberReply] = [*reply.items] or [reply]
    if not session.as_json:
        for warning in dict.fromkeys(warning for item in [reply, *stored] for warning in item.warnings):
            streams.tell(f"warning: {warning}")
    lines = (
        [f"{reply.id} supersedes {request.supersedes}"]
        if request.id and request.supersedes
        else map(_describe, stored)
    )
    session.print(reply, "\n".join(lines))
    if not session.as_json:
        for item in stored:
            for older in item.similar:
                streams.tell(
                    f"similar, from {older.at:%Y-%m-%d}: {layout.one_line(older.text)}\n"
                    f"  if it no longer holds: lockleaf remember --id {item.id} --supersedes {older.id}"
                )


def _describe(stored: Stored | RememberReply) -> str:
    if stored.record and stored.status == "duplicate":
        return f"Skill {stored.id} has {stored.record}"
    outcome = "Already known as" if stored.status == "duplicate" else "Stored"
    return f"{outcome} {stored.id} ({'secret, sealed' if stored.level is Level.SECRET else stored.level})"
