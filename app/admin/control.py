"""Creating, unlocking and locking a vault, for the CLI and the TUI alike. Each of these blocks."""

import fcntl
import json
import os
import subprocess
import sys
import threading
import time

import lockleaf_launcher
from app.admin import saved_key
from app.admin.notifications import SWITCH
from app.client import wire
from app.client.channel import connect
from app.client.connection import Client
from vault import limits
from vault.background import log
from vault.crypto.header import Header
from vault.crypto.header_file import read_header, replace_header, write_header
from vault.crypto.keys import EverydayKey, Keyring, Passphrase
from vault.crypto.recovery import RecoveryKey
from vault.errors import Conflict, Invalid, Locked, NoVault, Unavailable, error_for
from vault.files import make_private_folder
from vault.home import HOME_VARIABLE, Home
from vault.model.caller import Identity
from vault.operations.base import Nothing
from vault.operations.status import STATUS, Status

SHORTEST_PASSPHRASE = 8
_STOP_SECONDS = 60


def check_new_passphrase(passphrase: Passphrase) -> None:
    if len(passphrase.raw.strip()) < SHORTEST_PASSPHRASE:
        raise Invalid(f"the passphrase needs at least {SHORTEST_PASSPHRASE} characters; try a few words")


def create_vault(home: Home, passphrase: Passphrase) -> tuple[Keyring, RecoveryKey]:
    """Creates a vault by writing its header. The keeper makes the database when it first starts."""
    check_new_passphrase(passphrase)
    keyring, recovery = Keyring.generate(), RecoveryKey.generate()
    header = Header.wrapping(keyring, passphrase, recovery.public)
    try:
        make_private_folder(home.root)
        folder = os.open(home.root, os.O_RDONLY)
    except OSError as error:
        raise Unavailable(f"cannot create {home.root} ({error.strerror}); check LOCKLEAF_HOME") from None
    try:
        # Two at once must not each print a recovery key.
        fcntl.flock(folder, fcntl.LOCK_EX)
        if home.has_vault():
            raise Conflict(f"there is a vault in {home.root} already; open it with `lockleaf unlock`")
        write_header(home, header)
    finally:
        os.close(folder)
    return keyring, recovery


def recover(home: Home, recovery: RecoveryKey, new_passphrase: Passphrase) -> Keyring:
    keyring = read_header(home).recover(recovery)
    set_passphrase(home, keyring, new_passphrase)
    return keyring


def set_passphrase(home: Home, keyring: Keyring, passphrase: Passphrase) -> None:
    check_new_passphrase(passphrase)
    header = read_header(home)
    public = header.verified_public_keys(keyring.everyday)
    replace_header(home, header, Header.wrapping(keyring, passphrase, public.recovery))


def start_keeper(
    home: Home, key: EverydayKey, *, quiet: bool = False, surroundings: dict[str, str] | None = None
) -> None:
    """Starts a keeper unless one runs, and waits for it. A quiet one raises no desktop notification.

    `surroundings` stand in for the variables that this process lacks.
    """
    if is_unlocked(home):
        return
    environment = {**(surroundings or {}), **os.environ, HOME_VARIABLE: str(home.root)}
    # The key goes through a pipe: arguments and the environment can be read by other processes.
    keeper = subprocess.Popen(
        [sys.executable, "-P", lockleaf_launcher.__file__, lockleaf_launcher.KEEPER_FLAG],
        env=environment | ({SWITCH: "off"} if quiet else {}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert keeper.stdin and keeper.stdout
    with keeper.stdin:
        keeper.stdin.write(key.raw)
    with keeper.stdout:
        answer = keeper.stdout.readline()
    threading.Thread(target=keeper.wait, daemon=True, name="reap-keeper").start()
    if not answer:
        raise Unavailable(
            f"the keeper stopped as it started; see {home.keeper_log}, or install Lockleaf again"
        )
    if failure := json.loads(answer).get("error"):
        raise error_for(failure["code"], failure["message"])


def unlock(home: Home, key: EverydayKey, warn: saved_key.Warn) -> None:
    """Starts the keeper, and puts a saved key that a lock took out back in the keychain."""
    start_keeper(home, key)
    saved_key.resume(home, key, warn)


def lock(home: Home, warn: saved_key.Warn = log.warning) -> bool:
    """Locks until the passphrase is given again, even if the key is saved. False if it was locked."""
    if not saved_key.is_chosen(home):
        return stop_keeper(home)
    with saved_key.exclusive(home):
        could_start = home.keychain_note.exists()
        try:
            saved_key.pause(home)
        finally:
            was_running = stop_keeper(home)
        saved_key.withdraw(home, warn)
    return was_running or could_start


def stop_keeper(home: Home) -> bool:
    """Ends the keeper and waits until it has let go of the vault. False if none was running."""
    try:
        # With no greeting, this also ends a keeper of another version.
        with connect(home) as connection:
            wire.send(connection, json.dumps({"op": wire.LOCK}).encode())
            wire.receive(connection, limits.REPLY_BYTES)
    except (Locked, ConnectionError):
        return False
    deadline = time.monotonic() + _STOP_SECONDS
    with home.keeper_lock.open("rb") as held:
        while time.monotonic() < deadline:
            try:
                fcntl.flock(held, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
            else:
                return True
    raise Unavailable(
        "the keeper takes no more calls, but has not stopped yet; ending its process loses nothing"
    )


def is_unlocked(home: Home) -> bool:
    try:
        Client(home, Identity(agent="cli")).close()
    except (Locked, NoVault):
        return False
    return True


def status(home: Home, identity: Identity) -> Status:
    try:
        with Client(home, identity) as client:
            state = client.call(STATUS, Nothing())
            if client.version_mismatch:
                state.problems.append(client.version_mismatch)
            return state
    except (Locked, NoVault):
        return Status(unlocked=False, exists=home.has_vault())
