"""The keeper's claim on a vault: a file lock that dies with the process, and the socket behind it."""

import fcntl
import os
import socket

from app.client import wire
from vault.errors import Conflict
from vault.files import make_private_folder
from vault.home import Home

_ACCEPT_SECONDS = 1.0


class Listener:
    def __init__(self, home: Home) -> None:
        self._path = home.socket
        self._socket = socket.socket(socket.AF_UNIX)
        self._inode: int | None = None
        make_private_folder(home.run)
        self._lock = os.open(home.keeper_lock, os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release()
            raise Conflict("another keeper has this vault open; run `lockleaf lock` first") from None

    def listen(self) -> None:
        # We hold the lock, so a socket that is already there is a dead keeper's.
        self._path.unlink(missing_ok=True)
        with wire.address_of(self._path) as address:
            self._socket.bind(address)
        self._path.chmod(0o600)
        self._inode = self._path.stat().st_ino
        self._socket.listen(128)
        self._socket.settimeout(_ACCEPT_SECONDS)

    def accept(self) -> socket.socket | None:
        """A connection from this user, or None if none came for a moment."""
        try:
            connection, _ = self._socket.accept()
        except (TimeoutError, ConnectionError):
            return None
        if wire.peer_uid(connection) != os.geteuid():
            connection.close()
            return None
        return connection

    def is_reachable(self) -> bool:
        """Whether the socket is still there. If its folder has gone, nobody could lock this keeper."""
        try:
            return self._path.stat().st_ino == self._inode
        except OSError:
            return False

    def interrupt(self) -> None:
        with socket.socket(socket.AF_UNIX) as knock, wire.address_of(self._path) as address:
            knock.setblocking(False)
            knock.connect_ex(address)

    def stop_listening(self) -> None:
        if self.is_reachable():
            self._path.unlink()
        self._socket.close()

    def release(self) -> None:
        self.stop_listening()
        os.close(self._lock)
