"""A blocking connection to the keeper, as an agent. It carries one call at a time."""

import json
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self

from pydantic import ValidationError
from pydantic_core import to_json

from app.client import versions, wire
from vault import limits
from vault.errors import Invalid, Locked, Unavailable, VaultError, error_for
from vault.home import Home
from vault.model.caller import Identity
from vault.model.events import Event
from vault.operations.base import Operation, ReplyT, RequestT


class KeeperGone(Locked):
    """The connection broke. If `sent` is false the keeper never saw the request, so it is safe to repeat."""

    def __init__(self, *, sent: bool) -> None:
        super().__init__(
            "the vault was locked, or its keeper stopped, before it answered. Nothing that it had "
            "confirmed is lost. A person must run `lockleaf unlock`; then try again"
        )
        self.sent = sent


class Client:
    """An agent's connection. Making one raises `Locked` or `NoVault` at once if no keeper is running."""

    def __init__(self, home: Home, identity: Identity) -> None:
        self.home = home
        self.identity = identity
        self.version_mismatch: str | None = None
        self._turn = threading.Lock()
        self._socket = connect(home)
        try:
            hello = {"protocol": wire.PROTOCOL, "identity": identity.model_dump(mode="json")}
            welcome = self.exchange({"op": wire.HELLO, "args": hello})
        except VaultError:
            self.close()
            raise
        self.keeper_pid: int = welcome["pid"]
        self.version_mismatch = versions.mismatch(welcome.get("version"))
        self._challenge: str = welcome["challenge"]

    def call(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT:
        arguments = request.model_dump(mode="json", exclude_unset=True, by_alias=True)
        try:
            return operation.reply.model_validate_json(to_json(self.call_raw(operation, arguments)))
        except ValidationError:
            if self.version_mismatch:
                raise Unavailable(f"the keeper's reply could not be read. {self.version_mismatch}") from None
            raise

    def call_raw(self, operation: Operation[Any, Any], arguments: Any) -> Any:
        """Calls with JSON in and JSON out; the keeper validates."""
        return self.exchange({"op": operation.name, "args": arguments})

    def events(self, *, presence: bool = False) -> Iterator[Event]:
        """Subscribes now, and gives the connection over to events until it closes with `KeeperGone`."""
        self.exchange({"op": wire.SUBSCRIBE, "presence": presence})

        def follow() -> Iterator[Event]:
            while True:
                yield Event.model_validate_json(self._receive())

        return follow()

    def exchange(self, message: dict[str, Any]) -> Any:
        payload = _encode(message)
        with self._turn:
            try:
                wire.send(self._socket, payload)
            except OSError:
                raise KeeperGone(sent=False) from None
            reply = wire.decode(self._receive())
        if "error" in reply:
            code, cause = reply["error"]["code"], reply["error"]["message"]
            # These are how a keeper of another version refuses what it doesn't know.
            if self.version_mismatch and code in (Invalid.code, Unavailable.code):
                cause = f"{cause.rstrip('.')}. {self.version_mismatch}"
            raise error_for(code, cause)
        return reply["ok"]

    def close(self) -> None:
        """Closes, from any thread: a call or subscription that is waiting ends with `KeeperGone`."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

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
    connection = socket.socket(socket.AF_UNIX)
    try:
        with wire.address_of(home.socket) as address:
            connection.connect(address)
        if wire.peer_uid(connection) != os.geteuid():
            raise PermissionError(0, "it belongs to another user")
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
        connection.close()
        home.require_vault()
        raise Locked("the vault is locked. A person must run `lockleaf unlock`; then try again") from None
    except OSError as error:
        connection.close()
        raise Unavailable(f"cannot use {home.socket} ({error.strerror}); check LOCKLEAF_HOME") from None
    return connection
