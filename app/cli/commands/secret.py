"""Secrets that go by a name."""

import json
import sys
from typing import Any

import click

from app.cli import layout, prompts
from app.cli.commands.secret_use import use
from app.cli.options import command, group
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault import limits
from vault.errors import Denied, Invalid, Limit
from vault.model.vocabulary import State
from vault.operations.base import Scoped
from vault.operations.secrets import (
    LIST_SECRETS,
    SET_SECRET,
    NamedSecret,
    SecretPlace,
    SecretSet,
    SetSecretRequest,
)

_MOST_READ = 4 * limits.TEXT_BYTES + 16
"""Room for the longest value in any encoding."""

secret = group(
    "secret",
    "Set, list and use named secrets.",
    example="lockleaf secret set STRIPE_KEY\nlockleaf secret list",
)
secret.add_command(use)


@command(
    "set",
    parent=secret,
    example="lockleaf secret set STRIPE_KEY --host api.stripe.com\nlockleaf secret set DEPLOY_KEY < key.pem",
    context_settings={"allow_extra_args": True},
)
@click.argument("name")
@request_flags(SecretPlace, skip={"name"})
def set_secret(session: Session, **arguments: Any) -> None:
    """Store a value under a name, from a hidden prompt or standard input.

    Setting a name again rotates it. That needs the passphrase, as does shadowing a global name in a project.
    """
    if click.get_current_context().args or "=" in arguments["name"]:
        raise click.UsageError(
            "Give only the name. The value is asked for, or read from standard input: an argument stays in "
            "the shell's history."
        )
    SecretPlace.parse(arguments)
    client = session.client
    request = SetSecretRequest.parse({**arguments, "value": _read_value()})
    try:
        reply = client.call(SET_SECRET, request)
    except Denied:
        if session.passphrase_file or not prompts.has_terminal():
            raise
        reply = session.reviewer.call(SET_SECRET, request)
    session.print(reply, _receipt(reply))


@command("list", parent=secret, example="lockleaf secret list")
@request_flags(Scoped)
def list_secrets(session: Session, **arguments: Any) -> None:
    """List the names, never the values.

    It covers this project and the global store; with --passphrase-file, every project.
    """
    listed = session.client.call(LIST_SECRETS, Scoped.parse(arguments)).secrets
    table = layout.table(("NAME", "STORE", "HOST", "STORED BY", "SET", "ID", "NOTE"), [*map(_row, listed)])
    none = "There is no named secret. Store one with `lockleaf secret set NAME`."
    session.print([each.model_dump(mode="json") for each in listed], table if listed else none)


def _read_value() -> str:
    if sys.stdin.isatty():
        return prompts.ask_value()
    data = sys.stdin.buffer.read(_MOST_READ + 1)
    if len(data) > _MOST_READ:
        raise Limit(f"value: is over the limit of {limits.TEXT_BYTES // 1024} KiB; shorten or split it")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise Invalid("value: is not UTF-8 text; encode a binary key first, as with base64") from None
    return text[:-2] if text.endswith("\r\n") else text.removesuffix("\n")


def _receipt(reply: SecretSet) -> str:
    lines = [f"{'Rotated' if reply.replaced else 'Stored'} {reply.name} ({reply.location}) as {reply.id}"]
    if reply.host:
        lines.append(f"use_secret sends it only to {reply.host}.")
    if reply.replaced:
        lines.append("The old value's grants have ended.")
    if reply.shadows:
        lines.append("In this project it comes before the global secret of that name.")
    return "\n".join(lines)


def _row(each: NamedSecret) -> list[object]:
    notes = {
        each.title: each.title != each.name,
        "replaced by an agent": each.replaced_by_agent,
        "archived": each.state is State.ARCHIVED,
    }
    note = ", ".join(text for text, holds in notes.items() if holds)
    return [each.name, each.project or each.location, each.host, each.stored_by, each.set_at, each.id, note]
