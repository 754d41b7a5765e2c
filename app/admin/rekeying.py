"""Moves a vault to new keys. Before the header is replaced it is the old vault, and from then on the new."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import lockleaf_launcher
from app.admin import control, saved_key
from vault.crypto.header import Header
from vault.crypto.header_file import read_header, replace_header
from vault.crypto.keys import Keyring
from vault.errors import Conflict, Unavailable, VaultError, error_for
from vault.home import HOME_VARIABLE, Home
from vault.maintenance.rekey.job import RekeyJob, RekeyResult
from vault.maintenance.sync.invitation import Invitation
from vault.storage.key_switch import journals_of, settle_keys

_WAIT_SECONDS = 60


def move_to_keys(
    home: Home,
    old: Keyring,
    new: Keyring,
    header: Header,
    warn: saved_key.Warn,
    invitation: Invitation | None = None,
) -> RekeyResult:
    """Encrypts the vault again under `new`, which `header` wraps, and leaves it unlocked."""
    before = read_header(home)
    order = RekeyJob(
        old_keyring=old.raw,
        old_public=before.verified_public_keys(old.everyday),
        new_keyring=new.raw,
        new_public=header.public,
        agent="reviewer",
        invitation=invitation,
    )
    was_unlocked = control.is_unlocked(home)
    try:
        _require_room(home)
        # With this lock, no agent starts a keeper from the remembered key meanwhile.
        with saved_key.exclusive(home), _keeper_lock(home) as lock:
            settle_keys(home)
            try:
                outcome = _copy(home, order, lock)
                replace_header(home, before, header)
            finally:
                settle_keys(home)
            saved_key.renew(home, old.everyday, new.everyday, warn)
        control.start_keeper(home, new.everyday)
    except (VaultError, OSError) as error:
        failure = error if isinstance(error, VaultError) else _unwritable(home, error)
        now = read_header(home).public
        if now == header.public:
            state = "The new keys and passphrase are in force; `lockleaf unlock` finishes the change"
        else:
            state = "This changed no keys"
            if was_unlocked and now == before.public:
                _reopen(home, old, warn)
        raise error_for(failure.code, f"{failure.message}. {state}") from None
    return outcome


def _require_room(home: Home) -> None:
    """Checks for disk space. The copy passes through a write-ahead log, so it is there twice."""
    files = (home.database, journals_of(home.database)[0])
    needed = 2 * sum(path.stat().st_size for path in files if path.exists())
    if shutil.disk_usage(home.root).free + sum(path.stat().st_size for path in home.rekey_files()) < needed:
        raise Unavailable(
            f"the disk of {home.root} has no space for a copy of the vault; free {needed // 2**20 + 1} MB"
        )


def _unwritable(home: Home, error: OSError) -> VaultError:
    return Unavailable(f"cannot write to {home.root} ({error.strerror}); check its space and rights")


def _reopen(home: Home, keyring: Keyring, warn: saved_key.Warn) -> None:
    try:
        control.start_keeper(home, keyring.everyday)
    except VaultError as error:
        warn(f"The vault is locked now: {error.message}")


@contextmanager
def _keeper_lock(home: Home) -> Iterator[int]:
    deadline = time.monotonic() + _WAIT_SECONDS
    lock = os.open(home.keeper_lock, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        while True:
            # Again each time, since a keeper that is still starting has the lock but no socket.
            control.stop_keeper(home)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise Conflict("another process has this vault open; try again when it ends") from None
                time.sleep(0.05)
        yield lock
    finally:
        os.close(lock)


def _copy(home: Home, order: RekeyJob, lock: int) -> RekeyResult:
    # The helper shares the lock, so no keeper starts beside it even if this process is killed.
    helper = subprocess.run(
        [sys.executable, "-P", lockleaf_launcher.__file__, lockleaf_launcher.REKEY_FLAG],
        env={**os.environ, HOME_VARIABLE: str(home.root)},
        input=order.model_dump_json().encode(),
        capture_output=True,
        pass_fds=[lock],
        check=False,
    )
    if helper.returncode:
        raise Unavailable("the process that encrypts the vault again was stopped; try again")
    if failure := json.loads(helper.stdout).get("error"):
        raise error_for(failure["code"], failure["message"])
    return RekeyResult.model_validate_json(helper.stdout)
