"""Keeping vaults on several machines in step."""

import sys
from pathlib import Path

import click

from app.admin.sync_destination import destination_at, make_folder
from app.cli import layout, prompts, streams
from app.cli.commands.keys import warn_of_damage
from app.cli.commands.model import fetch_or_warn
from app.cli.options import PATH, command
from app.cli.session import Session
from vault.crypto.header_file import read_header
from vault.crypto.keys import Keyring, Passphrase
from vault.errors import WrongPassphrase
from vault.model.display import counted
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
    make_folder(destination)
    _report(session, reviewer.call(SET_SYNC, SetSyncRequest(destination=destination)))


@command(example="lockleaf join ~/Dropbox/lockleaf")
@click.argument("url")
@click.option(
    "--old-passphrase-file",
    type=PATH,
    metavar="FILE",
    help="After a rekey: the passphrase that this machine had.",
)
def join(session: Session, url: str, old_passphrase_file: Path | None) -> None:
    """Make this machine a replica of a vault that syncs to URL, and unlock it.

    It takes that vault's passphrase. Run it again after the keys were changed on another machine.
    """
    from app.admin import joining
    from vault.maintenance.sync.key_files import open_newest
    from vault.maintenance.sync.remote import Remote

    destination = destination_at(url, session.home)
    store = Remote(destination)
    opened = open_newest(store, destination.url, session.passphrase)
    fetch_or_warn()
    if joining.has_other_keys(session.home, opened):
        old = _old_keyring(session, old_passphrase_file)
        warn_of_damage(joining.rejoin(session.home, destination, opened, old, streams.warn))
        streams.tell("This machine has the new keys now, and the passphrase that came with them.")
    else:
        joining.join(session.home, destination, opened)
    session.keyring = opened.keyring
    streams.tell("Joined. Reading the other replicas' changes…")
    _report(session, session.client.call(SYNC, Nothing()))


def _old_keyring(session: Session, file: Path | None) -> Keyring:
    header = read_header(session.home)
    try:
        return header.open(session.passphrase)
    except WrongPassphrase:
        what = "old passphrase of the vault on this machine"
    typed = (
        prompts.first_line(file, "old passphrase")
        if file
        else prompts.ask_hidden(what, "--old-passphrase-file")
    )
    try:
        return header.open(Passphrase(typed))
    except WrongPassphrase:
        raise WrongPassphrase(
            f"wrong old passphrase. Give the one that opens the vault in {session.home.root}; if that is "
            "another vault, name an empty folder as LOCKLEAF_HOME"
        ) from None


def _can_ask(session: Session) -> bool:
    """With the passphrase, naming the same bucket again renews its keys."""
    return session.passphrase_file is not None or sys.stdin.isatty()


def _report(session: Session, state: SyncState) -> None:
    sent = counted(state.sent, "change", "changes")
    replicas = counted(state.replicas, "replica", "replicas")
    summary = f"Sent {sent} and received {state.received:,}, with {replicas} at {layout.one_line(state.url)}."
    conflicts = [f"Two machines changed {key} at once; the later change stands." for key in state.conflicts]
    lines = [summary, *conflicts, *(f"problem: {problem}" for problem in state.problems)]
    session.print(state, "\n".join(map(layout.one_line, lines)))
    if state.problems:
        session.fail()
