"""A client's hook. `app.cli.entry` runs the command lines that `connect` writes without loading this."""

import click

from app.cli import layout
from app.cli.commands.connect import named_client
from app.cli.options import command
from app.cli.session import Session
from app.hook.answer import answer, is_switched_off
from app.hook.dialects import DIALECTS
from app.hook.events import LONGEST_PROMPT
from vault.operations.injection import HOOK, LIST_INJECTIONS, HookRequest, HookText, InjectionsRequest


@command(example='lockleaf hook claude-code\nlockleaf hook --explain "why is staging slow?"')
@click.argument("words", metavar="[CLIENT]", nargs=-1)
@click.option("--explain", metavar="PROMPT", help="Say what this prompt would be given, or why nothing is.")
@click.option("--log", is_flag=True, help="List what was injected lately, and where.")
def hook(session: Session, words: tuple[str, ...], explain: str | None, log: bool) -> None:
    """Answer the event that a client names on stdin.

    `lockleaf connect CLIENT --hook` installs it. With no event, it prints the briefing.
    """
    client = named_client(words) if words else None
    if client and client.name not in DIALECTS:
        raise click.UsageError(f"{client.title} has no hooks.")
    if explain is not None:
        session.agent = session.agent or (DIALECTS[client.name].agent if client else None)
        _explain(session, explain)
    elif log:
        _print_log(session)
    elif client:
        answer(client.name, session.agent, session.project, session.run)
    else:
        raise click.UsageError("Name a client, or give --explain PROMPT.")


def _explain(session: Session, prompt: str) -> None:
    request = HookRequest.parse({"moment": "prompt", "prompt": prompt[:LONGEST_PROMPT], "explain": True})
    reply = HookText(why="LOCKLEAF_OFF is set") if is_switched_off() else session.client.call(HOOK, request)
    session.print(reply.model_dump(exclude={"notice"}), reply.text or f"Nothing: {reply.why}.")


def _print_log(session: Session) -> None:
    found = session.client.call(LIST_INJECTIONS, InjectionsRequest()).injections
    rows = [[one.at, one.client, one.session, one.moment, one.ids] for one in found]
    table = layout.table(["WHEN", "CLIENT", "SESSION", "AT", "GIVEN"], rows) if rows else "Nothing yet."
    session.print([one.model_dump(mode="json") for one in found], table)
