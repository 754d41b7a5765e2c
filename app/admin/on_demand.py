"""Reaching the keeper for an agent: starting it if the key is remembered, or else telling the person."""

from app.client.connection import Client
from vault.errors import Locked, Unavailable
from vault.home import Home
from vault.model.caller import Identity


def open_client(home: Home, identity: Identity, *, announce: bool = True) -> Client:
    """Connects, starting the keeper if it can. With `announce`, a locked vault notifies the desktop."""
    try:
        try:
            return Client(home, identity)
        except Locked:
            if not wake(home):
                raise
        return Client(home, identity)
    except Locked:
        if announce:
            from app.admin.notifications import Notice, notify

            notify(home, Notice.LOCKED)
        raise


def wake(home: Home) -> bool:
    """Starts the keeper with the remembered key. False if there is none, or a lock has paused it."""
    if not home.keychain_note.exists():
        return False
    from app.admin import control, saved_key

    with saved_key.exclusive(home):
        if not home.keychain_note.exists():
            return False
        if not control.is_unlocked(home):
            try:
                key = saved_key.fetch(home)
            except Unavailable as error:
                raise Locked(
                    f"the vault is locked, and {error.message}. A person must run "
                    "`lockleaf unlock --remember`; then try again"
                ) from None
            control.start_keeper(home, key, surroundings=saved_key.surroundings(home))
    return True
