"""Keeping vaults on several machines in step."""

import sys

import click

from app.cli import layout, prompts, streams
from app.cli.commands.model import fetch_with_progress
from app.cli.destinations import destination_at, folder_of
from app.cli.options import command
from app.cli.session import Session
from vault.crypto.keys import Passphrase
from vault.errors import Invalid, Unavailable
from vault.model.sync import SyncState
from vault.operations.base import Nothing
from vault.operations.sync import SET_SYNC, SYNC, SYNC_STATE, SetSyncRequest


@command(example="lockleaf sync ~/Dropbox/lockleaf\nlockleaf sync s3://my-bucket/lockleaf\nlockleaf sync")
@click.argument("url", required=False)
@click.option("--off", is_flag=True, help="Stop syncing. The files in the store stay.")
def sync(session: Session, url: str | None, off: bool) -> None:
    """Exchange encrypted changes with other machines, through a folder or S3.

    Naming a new URL needs the passphrase. From then on the keeper syncs by itself, and this does it at once.
    """
    if off:
        if url is not None:
            raise click.UsageError("--off takes no URL.")
        session.print(session.reviewer.call(SET_SYNC, SetSyncRequest()), "This vault no longer syncs.")
        return
    destination = None if url is None else destination_at(url, session.home)
    is_known = destination is None or destination.url == session.client.call(SYNC_STATE, Nothing()).url
    if destination is None or (is_known and not (destination.access and _can_ask(session))):
        _report(session, session.client.call(SYNC, Nothing()))
        return
    reviewer = session.reviewer
    if folder := folder_of(destination):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Invalid(f"URL: cannot make the folder {folder} ({error.strerror}); name another") from None
    _report(session, reviewer.call(SET_SYNC, SetSyncRequest(destination=destination)))


@command(example="lockleaf join ~/Dropbox/lockleaf")
@click.argument("url")
def join(session: Session, url: str) -> None:
    """Make this machine a replica of a vault that syncs to URL, and unlock it.

    It takes that vault's passphrase. Run it again after the keys were changed on another machine.
    """
    from app.keeper import joining
    from vault.sync.key_files import open_newest
    from vault.sync.store import Store

    destination = destination_at(url, session.home)
    store = Store(destination)
    if session.passphrase_file:
        typed = prompts.first_line(session.passphrase_file, "passphrase")
    else:
        typed = prompts.ask_hidden("passphrase", "--passphrase-file")
    opened = open_newest(store, destination.url, Passphrase(typed))
    try:
        fetch_with_progress()
    except Unavailable as error:
        streams.tell(f"warning: Recall is keyword-only for now. {error.message}")
    joining.join(session.home, destination, opened)
    session.keyring = opened.keyring
    streams.tell("Joined. Reading the other replicas' changes…")
    _report(session, session.client.call(SYNC, Nothing()))


def _can_ask(session: Session) -> bool:
    """With the passphrase, naming the same bucket again renews its keys."""
    return session.passphrase_file is not None or sys.stdin.isatty()


def _report(session: Session, state: SyncState) -> None:
    sent = layout.counted(state.sent, "change", "changes")
    replicas = layout.counted(state.replicas, "replica", "replicas")
    summary = f"Sent {sent} and received {state.received:,}, with {replicas} at {layout.one_line(state.url)}."
    session.print(state, "\n".join([summary, *(f"problem: {layout.one_line(p)}" for p in state.problems)]))
    if state.problems:
        session.fail()
