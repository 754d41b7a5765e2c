"""Calling an HTTP API with a secret, which stays in the keeper."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from app.cli import streams
from app.cli.options import PATH, command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from app.cli.tickets import offering_ticket, ticket_option
from vault import limits
from vault.errors import Invalid, Limit
from vault.operations.use_secret import USE_SECRET, UseSecretRequest


@command(example='lockleaf secret use GITHUB_TOKEN https://api.github.com/user --reason "find the login"')
@click.argument("id", metavar="NAME")
@click.argument("url")
@click.option("--header", "-H", "lines", metavar="'NAME: VALUE'", multiple=True, help="May be repeated.")
@click.option("--body", metavar="TEXT", help="The request's body.")
@click.option("--body-file", type=PATH, metavar="FILE", help="Holds the body; - is standard input.")
@request_flags(UseSecretRequest, skip={"id", "url", "headers", "body"})
@ticket_option
def use(session: Session, lines: tuple[str, ...], body_file: Path | None, **arguments: Any) -> None:
    """Have the keeper make an HTTP request with a secret, once a person approves.

    The reply's body goes to standard output, with the value masked, and its status to standard error.
    The exit status is 0 if the server answered, whatever it said.
    """
    if body_file:
        if arguments["body"] is not None:
            raise click.UsageError("Give --body or --body-file, not both.")
        arguments["body"] = _body_in(body_file)
    request = UseSecretRequest.parse({**arguments, "headers": _headers(lines)})
    with session.client as client, offering_ticket(session):
        if request.wait_seconds and sys.stderr.isatty():
            streams.tell("Asking. A person decides in `lockleaf`, or with `lockleaf approvals approve`.")
        reply = client.call(USE_SECRET, request)
    if session.as_json:
        session.print(reply, "")
        return
    location = reply.headers.get("location")
    streams.tell(f"HTTP {reply.status}" + (f", location {location}" if location else ""))
    if reply.note:
        streams.warn(reply.note)
    is_line_open = sys.stdout.isatty() and reply.body and not reply.body.endswith("\n")
    streams.print_document(reply.body + "\n" * bool(is_line_open))


def _headers(lines: tuple[str, ...]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, colon, value in (line.partition(":") for line in lines):
        if not colon or name in headers:
            raise click.BadParameter("give each header once, as `Name: value`.", param_hint="--header")
        headers[name] = value.strip(" ")
    return headers


def _body_in(file: Path) -> str:
    """Its line endings stay, since a multipart body depends on them."""
    most = limits.HTTP_REQUEST_BODY_BYTES
    try:
        with click.open_file(file if str(file) != "-" else "-", "rb") as stream:
            data: bytes = stream.read(most + 1)
    except OSError as error:
        raise Invalid(f"--body-file can't be read ({error.strerror}); check its path") from None
    if len(data) > most:
        raise Limit(f"a request's body may have {most // 1024} KiB. Send less")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise Invalid("--body-file is not UTF-8 text; to send other data, use `lockleaf run`") from None
