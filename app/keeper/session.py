"""One client's connection. It is an agent until it has answered the challenge."""

import json
import os
import secrets
import socket
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from app.client import versions, wire
from app.keeper.idleness import IdleTimer
from app.keeper.peer import Peer
from vault import limits
from vault.access.audience import Audience
from vault.access.callers import caller_for, place_caller
from vault.background import describe_failure
from vault.crypto.keys import Purpose
from vault.crypto.signatures import verify, warrant_statement
from vault.dispatch import dispatch
from vault.engine import Engine
from vault.errors import Invalid, Limit, Unavailable, VaultError
from vault.model.base import Request
from vault.model.bulk import check_bulk
from vault.model.caller import Caller, Identity
from vault.model.event_bus import Subscription
from vault.operations.capture import CAPTURE_STATUS
from vault.operations.status import STATUS
from vault.storage.changes import Warrant
from vault.storage.reserve import room_to_audit

_EVENT_POLL_SECONDS = 0.5


class Hello(Request):
    protocol: int
    identity: Identity


class Session:
    def __init__(
        self, connection: socket.socket, engine: Engine, idleness: IdleTimer, lock_vault: Callable[[], None]
    ) -> None:
        self._idleness = idleness
        self._connection = connection
        self._services = engine.services
        self._handlers = engine.handlers
        self._lock_vault = lock_vault
        self._challenge = secrets.token_hex(32)
        self._caller: Caller | None = None
        self._peer = Peer(connection, lambda text: self._services.classifier.masked(text))

    def serve(self) -> None:
        # An OSError here only ever means that the client has gone.
        with self._connection, suppress(OSError):
            try:
                while True:
                    self._answer(wire.receive(self._connection, limits.REQUEST_BYTES))
            except Limit as too_large:
                self._fail(too_large)
            finally:
                if self._caller is not None:
                    self._services.presence.note_gone(self, self._caller)

    def hang_up(self) -> None:
        """Stops reading requests. A reply that is under way is still sent."""
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RD)

    def _answer(self, payload: bytes) -> None:
        try:
            check_bulk(payload)
            message = wire.decode(payload)
            name = message.get("op")
            # Locking needs no greeting, so that any later version can end this keeper.
            reply = b"null" if name == wire.LOCK else self._reply_to(name, message)
            if len(reply) > limits.REPLY_BYTES - 16:
                raise wire.too_large(limits.REPLY_BYTES)
        except Exception as error:
            self._fail(error if isinstance(error, VaultError) else Unavailable(describe_failure(error)))
            return
        if name == wire.SUBSCRIBE and self._caller is not None:
            audience = Audience(self._services, self._caller, presence=message.get("presence") is True)
            with self._services.events.subscribe(audience.concerns) as subscription:
                self._succeed(reply)
                self._stream(subscription, audience)
            return
        self._succeed(reply)
        if name == wire.LOCK:
            self._lock_vault()
        # While the client reads its reply.
        self._services.db.flush_if_quick()

    def _reply_to(self, name: object, message: dict[str, Any]) -> bytes:
        if name == wire.HELLO and self._caller is None:
            return self._welcome(message.get("args"))
        if self._caller is None or not isinstance(name, str):
            raise Invalid(f"op: must name an operation, and the first must be {wire.HELLO}")
        if name == wire.PROVE:
            self._verified(Purpose.CHALLENGE, self._challenge.encode(), message)
            self._caller = replace(self._caller, is_reviewer=True)
        placed = place_caller(self._services, self._caller)
        if placed.project_id != self._caller.project_id:
            self._services.presence.note_gone(self, self._caller)
        self._caller = placed
        # Not at the greeting, when the reviewer still looks like an agent.
        if not self._caller.is_reviewer:
            self._services.presence.note_call(self, self._caller)
        if name in (wire.PROVE, wire.SUBSCRIBE):
            return b"null"
        arguments = message.get("args", {})
        warrant = None
        if "signature" in message:
            statement = warrant_statement(name, arguments, self._challenge)
            warrant = Warrant(statement, self._verified(Purpose.WARRANT, statement, message))
        # A prompt or a status bar that keeps asking must not keep the vault open.
        with nullcontext() if name in (STATUS.name, CAPTURE_STATUS.name) else self._idleness.in_use():
            reply = dispatch(self._services, self._handlers, self._caller, name, arguments, warrant)
        return reply.model_dump_json(by_alias=True).encode()

    def _welcome(self, arguments: Any) -> bytes:
        if isinstance(arguments, dict) and arguments.get("protocol") != wire.PROTOCOL:
            raise Unavailable(
                "the keeper is from another version of Lockleaf; run `lockleaf lock`, then unlock"
            )
        # It may record a new project, which must not keep a backup from a full disk.
        with room_to_audit(self._services.home, self._services.db):
            caller = caller_for(self._services, Hello.parse(arguments).identity)
        self._caller = replace(caller, is_connected=self._is_connected, observe=self._peer.observe)
        return json.dumps(
            {"pid": os.getpid(), "challenge": self._challenge, "version": versions.RUNNING}
        ).encode()

    def _verified(self, purpose: Purpose, statement: bytes, message: dict[str, Any]) -> bytes:
        try:
            signature = bytes.fromhex(message.get("signature", ""))
        except (TypeError, ValueError):
            raise Invalid("signature: must be hexadecimal text") from None
        verify(self._services.public.verifying, purpose, statement, signature)
        return signature

    def _stream(self, subscription: Subscription, audience: Audience) -> None:
        # A VaultError here only ever means that the vault has closed.
        with suppress(VaultError):
            while self._is_connected():
                for event in audience.told(subscription.take(_EVENT_POLL_SECONDS)):
                    wire.send(self._connection, event.model_dump_json().encode())
        self.hang_up()

    def _is_connected(self) -> bool:
        try:
            return bool(self._connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT))
        except BlockingIOError:
            return True
        except OSError:
            return False

    def _succeed(self, reply: bytes) -> None:
        wire.send(self._connection, b'{"ok":' + reply + b"}")

    def _fail(self, error: VaultError) -> None:
        wire.send(
            self._connection, json.dumps({"error": {"code": error.code, "message": error.message}}).encode()
        )
