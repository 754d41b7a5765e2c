"""Using a secret without reading it."""

import os
import re
import select
import sys
from functools import partial
from typing import Any

import click

from app.cli import streams
from app.cli.child_process import run_masked, runnable
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from app.cli.tickets import offering_ticket, ticket_option
from vault.operations.approvals import LEND, LendRequest


@command(
    example='lockleaf run --env GH_TOKEN=GITHUB_TOKEN --reason "publish it" -- gh release create v1.2',
    context_settings={"allow_interspersed_args": False},
)
@click.option(
    "--env",
    "pairs",
    metavar="VAR=NAME",
    multiple=True,
    required=True,
    help="A secret's name or id. May be repeated.",
)
@request_flags(LendRequest, skip={"ids", "command"})
@ticket_option
@click.argument("words", metavar="-- CMD...", nargs=-1, required=True)
def run(session: Session, pairs: tuple[str, ...], words: tuple[str, ...], **flags: Any) -> None:
    """Run a command with a secret in its environment, once a person approves.

    The value is masked in the command's output, and the exit status is the command's own.
    """
    wanted = _variables(pairs)
    arguments = runnable(words)
    stated = [argument.decode(errors="backslashreplace") for argument in arguments]
    request = LendRequest.parse({**flags, "ids": list(wanted.values()), "command": stated})
    with session.client as client, offering_ticket(session):
        if request.wait_seconds and sys.stderr.isatty():
            streams.tell("Asking. A person decides in `lockleaf`, or with `lockleaf approvals approve`.")
        lent = client.call(LEND, request).values
    values = {name: lent[memory_id] for name, memory_id in wanted.items()}
    if session.as_json:
        out, err = bytearray(), bytearray()
        status = run_masked(arguments, values, out.extend, err.extend)
        texts = {"stdout": out.decode(errors="replace"), "stderr": err.decode(errors="replace")}
        session.print({"status": status, **texts}, "")
    else:
        status = run_masked(arguments, values, partial(_write, 1), partial(_write, 2))
    raise click.exceptions.Exit(status)


def _variables(pairs: tuple[str, ...]) -> dict[str, str]:
    wanted: dict[str, str] = {}
    for pair in pairs:
        name, _, memory_id = (part.strip() for part in pair.partition("="))
        if not (re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) and memory_id):
            raise click.BadParameter(
                "give a variable's name, `=`, and a secret's name or id.", param_hint="--env"
            )
        if wanted.setdefault(name, memory_id) != memory_id:
            raise click.BadParameter(f"{name} is given twice.", param_hint="--env")
    return wanted


def _write(descriptor: int, data: bytes) -> None:
    while data:
        # The caller may have left the descriptor non-blocking.
        select.select([], [descriptor], [])
        data = data[os.write(descriptor, data) :]
