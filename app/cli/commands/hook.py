"""A client's hook. `app.cli.entry` runs the command lines that `connect` writes without loading this."""

import click

from app.cli.commands.connect import named_client
from app.cli.options import command
from app.cli.session import Session
from app.hook.answer import answer
from app.hook.dialects import DIALECTS


@command(example="lockleaf hook claude-code")
@click.argument("words", metavar="CLIENT", nargs=-1, required=True)
def hook(session: Session, words: tuple[str, ...]) -> None:
    """Print the briefing for a client's start-up hook.

    `lockleaf connect CLIENT --hook` installs it. It prints nothing while the vault is locked or missing.
    """
    client = named_client(words)
    if client.name not in DIALECTS:
        raise click.UsageError(f"{client.title} has no start-up hook.")
    answer(DIALECTS[client.name], session.agent, session.project, session.run)
