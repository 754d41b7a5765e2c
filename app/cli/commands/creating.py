"""Setting a passphrase: for a new vault, or for one whose passphrase is lost."""

from pathlib import Path

import click

from app.admin import control, keychain, saved_key
from app.cli import prompts, streams
from app.cli.commands.model import fetch_or_warn
from app.cli.options import PATH, command
from app.cli.session import Session
from vault.crypto.header_file import read_header
from vault.crypto.keys import EverydayKey, Passphrase
from vault.crypto.recovery import RecoveryKey
from vault.errors import Conflict, Unavailable

_RECOVERY_NOTICE = """\
Created a vault in {home}

Recovery key: {key}

It is shown only this once. Keep it away from this machine: it opens the vault if you lose
the passphrase, and nothing else can.
"""


@command(example="lockleaf init")
def init(session: Session) -> None:
    """Create the vault, fetch the model and unlock.

    It prints the recovery key, once. With no network the vault works too, by keyword alone.
    """
    home = session.home
    if home.has_vault():
        raise Conflict(f"there is a vault in {home.root} already; open it with `lockleaf unlock`")
    keyring, recovery = control.create_vault(
        home, new_passphrase(session.passphrase_file, "--passphrase-file")
    )
    warnings: list[str] = []
    result = {"home": str(home.root), "recovery_key": recovery.printed(), "unlocked": False}
    # The vault exists from here on, so the key must get out whatever fails or is interrupted next.
    if not session.as_json:
        streams.print_text(_RECOVERY_NOTICE.format(home=home.root, key=recovery.printed()))
    try:
        warnings += fetch_or_warn()
        control.start_keeper(home, keyring.everyday)
        result["unlocked"] = True
        if not (session.passphrase_file or session.as_json):
            _offer_keychain(session, keyring.everyday)
    finally:
        state = "The vault is unlocked." if result["unlocked"] else "Open the vault with `lockleaf unlock`."
        session.print({**result, "warnings": warnings}, state)


def _offer_keychain(session: Session, key: EverydayKey) -> None:
    if not keychain.is_available():
        return
    streams.tell(saved_key.OFFER)
    if prompts.confirm("Keep it in the keychain?"):
        try:
            saved_key.remember(session.home, key, streams.warn)
        except Unavailable as error:
            streams.warn(error.message)


@command(
    example="lockleaf recover\nlockleaf recover --recovery-key-file key.txt --new-passphrase-file new.txt"
)
@click.option("--recovery-key-file", type=PATH, metavar="FILE", help="Its first line is the recovery key.")
@click.option(
    "--new-passphrase-file", type=PATH, metavar="FILE", help="Its first line is the new passphrase."
)
def recover(session: Session, recovery_key_file: Path | None, new_passphrase_file: Path | None) -> None:
    """Set a new passphrase with the recovery key, and unlock.

    The recovery key stays valid.
    """
    header = read_header(session.home)
    key = RecoveryKey.parse(prompts.read_or_ask(recovery_key_file, "recovery key", "--recovery-key-file"))
    # Refuses another vault's key before a new passphrase is typed twice.
    header.recover(key)
    keyring = control.recover(session.home, key, new_passphrase(new_passphrase_file, "--new-passphrase-file"))
    streams.tell("The new passphrase is set.")
    control.unlock(session.home, keyring.everyday, streams.warn)
    session.print({"unlocked": True}, "The vault is unlocked.")


def new_passphrase(file: Path | None, option: str) -> Passphrase:
    return Passphrase(prompts.first_line(file, "passphrase") if file else prompts.ask_new_passphrase(option))
