"""The policy, and the level of one memory."""

from pathlib import Path

import click

from app.cli.options import PATH, command, group
from app.cli.session import Session
from app.text_files import read_text
from vault.model.vocabulary import Level
from vault.operations.base import Nothing
from vault.operations.policy import SET_POLICY, SHOW_POLICY, ReclassifyRequest, SetPolicyRequest

policy = group(
    "policy",
    "Show or change the rules for levels, reads and retention.",
    example="lockleaf policy show > policy.yaml\nlockleaf policy set policy.yaml",
)


@command(parent=policy, example="lockleaf policy show > policy.yaml")
def show(session: Session) -> None:
    """Print the whole policy as YAML."""
    shown = session.client.call(SHOW_POLICY, Nothing())
    session.print(shown.policy, shown.yaml.rstrip())


@command("set", parent=policy, example="lockleaf policy set policy.yaml")
@click.argument("file", type=PATH)
@click.option("--replace", is_flag=True, help="Start from the defaults, not from the current policy.")
def set_policy(session: Session, file: Path, replace: bool) -> None:
    """Merge a YAML file's keys over the policy.

    It needs the passphrase. What is stored already is brought under the new rules before it returns.
    """
    request = SetPolicyRequest.parse({"text": read_text(file), "name": file.name or "-", "replace": replace})
    reply = session.reviewer.call(SET_POLICY, request)
    changed = [f"Changed {key}" for key in reply.changed] or ["Nothing changed."]
    session.print(reply, "\n".join([*changed, *reply.notes]))


@command(example='lockleaf reclassify ID normal\nlockleaf reclassify ID secret --title "Router login"')
@click.argument("id")
@click.argument("level")
@click.option("--title", help="What stays visible of a secret in which no credential is found.")
def reclassify(session: Session, id: str, level: str, title: str | None) -> None:
    """Raise or lower a memory's level: public, normal, sensitive or secret.

    It needs the passphrase. A false alarm that you lower stays cleared. Sealing or unsealing gives the
    memory a new id.
    """
    request = ReclassifyRequest.parse({"id": id, "level": level, "title": title})
    reply = session.reviewer.reclassify(request)
    sealed = " Agents now see only its stub." if reply.level is Level.SECRET else ""
    session.print(reply, f"{reply.id} is {reply.level}.{sealed}")
