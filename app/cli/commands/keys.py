"""Changing the passphrase, or the keys themselves."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.admin import control
from app.cli import layout, streams
from app.cli.commands.creating import new_passphrase
from app.cli.options import PATH, command
from app.cli.session import Session
from app.client.connection import Client
from vault.crypto.header import Header
from vault.crypto.header_file import read_header
from vault.crypto.keys import Keyring
from vault.crypto.recovery import RecoveryKey
from vault.errors import Conflict, VaultError
from vault.model.display import counted
from vault.operations.base import Nothing
from vault.operations.sync import SYNC, SYNC_STATE

if TYPE_CHECKING:
    from vault.maintenance.rekey.job import RekeyResult

_NEW_FILE = "--new-passphrase-file"
_new_file_option = click.option(
    _NEW_FILE, type=PATH, metavar="FILE", help="Its first line is the new passphrase."
)
_RECOVERY_NOTICE = """\
New recovery key: {key}

It is shown only this once. Keep the old one too, for older backups and in case this is cut short.
"""


@command(example="lockleaf passwd\nlockleaf passwd --passphrase-file old.txt --new-passphrase-file new.txt")
@_new_file_option
def passwd(session: Session, new_passphrase_file: Path | None) -> None:
    """Change this machine's passphrase.

    The keys stay the same, so an older backup still opens with the old one. If it has leaked, use `rekey`.
    """
    keyring = session.keyring
    control.set_passphrase(session.home, keyring, new_passphrase(new_passphrase_file, _NEW_FILE))
    session.print(
        {"changed": True, "unlocked": control.is_unlocked(session.home)}, "The new passphrase is set."
    )


@command(example="lockleaf rekey\nlockleaf rekey --new-passphrase --new-recovery-key")
@click.option("--new-passphrase", "asks", is_flag=True, help="Also ask for a new passphrase.")
@_new_file_option
@click.option("--new-recovery-key", is_flag=True, help="Also replace the recovery key, and print it.")
def rekey(session: Session, asks: bool, new_passphrase_file: Path | None, new_recovery_key: bool) -> None:
    """Replace the vault's keys, seal every secret again, and unlock.

    Other replicas stop syncing until you run `lockleaf join URL` on them. If a machine was lost, change
    the passphrase with the keys.
    """
    from app.admin.rekeying import move_to_keys

    home, old, new = session.home, session.keyring, Keyring.generate()
    passphrase = session.passphrase
    if asks or new_passphrase_file:
        passphrase = new_passphrase(new_passphrase_file, _NEW_FILE)
        control.check_new_passphrase(passphrase)
    recovery = RecoveryKey.generate() if new_recovery_key else None
    recovery_public = (
        recovery.public if recovery else read_header(home).verified_public_keys(old.everyday).recovery
    )
    header = Header.wrapping(new, passphrase, recovery_public)
    _catch_up(session)
    if recovery:
        # Before it counts, so that no kill leaves a recovery key that nobody has seen.
        tell = streams.tell if session.as_json else streams.print_text
        tell(_RECOVERY_NOTICE.format(key=recovery.printed()))
    outcome = move_to_keys(home, old, new, header, streams.warn)
    warn_of_damage(outcome)
    url = _sync(session, "The store keeps the old keys until the next sync")
    told = [
        f"The vault has new keys, with {counted(outcome.secrets, 'secret')} sealed again. It is unlocked.",
        "Older backups still open with the passphrase that they had; take a new one.",
        *([f"On each other machine, run `lockleaf join {layout.one_line(url)}`."] if url else []),
    ]
    result = {**dict(outcome), "unlocked": True, "recovery_key": recovery and recovery.printed()}
    session.print(result, "\n".join(told))


def warn_of_damage(outcome: "RekeyResult") -> None:
    if outcome.unopened:
        ids = layout.one_line(", ".join(outcome.unopened))
        streams.warn(f"These secrets were damaged already, and stay closed: {ids}. Look in an older backup.")
    if outcome.unverified:
        orders = counted(outcome.unverified, "stored order")
        streams.warn(f"{orders} lacked your signature, and did not get the new one.")


def _catch_up(session: Session) -> None:
    """Only the old keys read what the others have sent, and a lost machine won't send it again."""
    was_unlocked = control.is_unlocked(session.home)
    control.start_keeper(session.home, session.keyring.everyday)
    try:
        _sync(session, "What other machines sent lately will arrive only when they join again", Conflict)
    except Conflict as error:
        raise Conflict(
            f"{error.message}. To change the keys regardless, first run `lockleaf sync --off`"
        ) from None
    finally:
        if not was_unlocked:
            control.stop_keeper(session.home)


def _sync(session: Session, otherwise: str, *fatal: type[VaultError]) -> str | None:
    """Returns where the vault syncs. Being offline must not keep anyone from changing leaked keys."""
    with Client(session.home, session.identity) as client:
        if url := client.call(SYNC_STATE, Nothing()).url:
            try:
                client.call(SYNC, Nothing())
            except fatal:
                raise
            except VaultError as error:
                streams.warn(f"{otherwise}: {error.message}")
        return url
