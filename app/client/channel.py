"""Plain JSON to and from the keeper. The hook uses this, so it needs the standard library alone."""

import errno
import json
import os
import socket
import threading
from contextlib import ExitStack, suppress
from typing import Any, Self

from app.client import wire
from vault import limits
from vault.errors import Invalid, Locked, Unavailable, VaultError, error_for
from vault.home import Home


class KeeperGone(Locked):
    """The connection broke. If `sent` is false the keeper never saw the request, so it is safe to repeat."""

    def __init__(self, *, sent: bool) -> None:
        super().__init__(
            "the vault was locked, or its keeper stopped, before it answered. Nothing that it had "
            "confirmed is lost. A person must run `lockleaf unlock`; then try again"
        )
        self.sent = sent


class Channel:
    """A greeted connection. Making one raises `Locked` or `NoVault` at once if no keeper is running."""

    def __init__(self, home: Home, identity: dict[str, Any]) -> None:
        self._turn = threading.Lock()
        self._socket = connect(home)
        try:
            hello = {"protocol": wire.PROTOCOL, "identity": identity}
            self.welcome = self.exchange({"op": wire.HELLO, "args": hello})
        except VaultError:
            self.close()
            raise

    def exchange(self, message: dict[str, Any]) -> Any:
        payload = _encode(message)
        with self._turn:
            try:
                wire.send(self._socket, payload)
            except OSError:
                raise KeeperGone(sent=False) from None
            reply = self._decode(self._receive())
        if "error" in reply:
            raise self._error(reply["error"]["code"], reply["error"]["message"])
        return reply["ok"]

    def close(self) -> None:
        """Closes, from any thread: a call or subscription that is waiting ends with `KeeperGone`."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def _decode(self, payload: bytes) -> Any:
        return json.loads(payload)

    def _error(self, code: str, cause: str) -> VaultError:
        return error_for(code, cause)

    def _receive(self) -> bytes:
        try:
            return wire.receive(self._socket, limits.REPLY_BYTES)
        except OSError:
            raise KeeperGone(sent=True) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _encode(message: dict[str, Any]) -> bytes:
    try:
        payload = json.dumps(message, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    except (ValueError, RecursionError):
        raise Invalid("the arguments must be JSON in UTF-8, with finite numbers and modest nesting") from None
    if len(payload) > limits.REQUEST_BYTES:
        raise wire.too_large(limits.REQUEST_BYTES)
    return payload


def connect(home: Home) -> socket.socket:
    try:
        with ExitStack() as unless_connected:
            connection = unless_connected.enter_context(socket.socket(socket.AF_UNIX))
            with wire.address_of(home.socket) as address:
                connection.connect(address)
            if wire.peer_uid(connection) != os.geteuid():
                raise PermissionError(0, "it belongs to another user")
            unless_connected.pop_all()
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
        home.require_vault()
        raise Locked("the vault is locked. A person must run `lockleaf unlock`; then try again") from None
    except OSError as error:
        # A file's mode gives EACCES instead.
        remedy = _sandbox_remedy() if error.errno == errno.EPERM else "check LOCKLEAF_HOME"
        raise Unavailable(f"cannot use {home.socket} ({error.strerror}); {remedy}") from None
    return connection


def _sandbox_remedy() -> str:
    marks = {"CODEX_SANDBOX": "Codex's", "CLAUDECODE": "Claude Code's"}
    owners = (owner for mark, owner in marks.items() if any(name.startswith(mark) for name in os.environ))
    return (
        f"{next(owners, 'a')} sandbox denies this command the keeper's socket. Use Lockleaf's MCP tools, "
        "which run outside it, or ask the person to run the command outside the sandbox"
    )
