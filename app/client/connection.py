"""A blocking connection to the keeper, as an agent. It carries one call at a time."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json

from app.client import versions, wire
from app.client.channel import Channel, KeeperGone
from vault.errors import Invalid, Unavailable, VaultError
from vault.home import Home
from vault.model.caller import Identity
from vault.model.events import Event
from vault.operations.base import Operation, ReplyT, RequestT


class Client(Channel):
    """An agent's connection. Making one raises `Locked` or `NoVault` at once if no keeper is running."""

    def __init__(self, home: Home, identity: Identity) -> None:
        self.home = home
        self.identity = identity
        self.version_mismatch: str | None = None
        super().__init__(home, identity.model_dump(mode="json"))
        self.keeper_pid: int = self.welcome["pid"]
        self.version_mismatch = versions.mismatch(self.welcome.get("version"))
        self._challenge: str = self.welcome["challenge"]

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
        try:
            return self.exchange({"op": operation.name, "args": arguments})
        except KeeperGone as error:
            if error.sent and operation.acts_outside:
                error.message += ". If the request was approved, it may have been carried out: check first"
            raise

    def events(self, *, presence: bool = False) -> Iterator[Event]:
        """Subscribes now, and gives the connection over to events until it closes with `KeeperGone`."""
        self.exchange({"op": wire.SUBSCRIBE, "presence": presence})

        def follow() -> Iterator[Event]:
            while True:
                yield Event.model_validate_json(self._receive())

        return follow()

    def _decode(self, payload: bytes) -> Any:
        return wire.decode(payload)

    def _error(self, code: str, cause: str) -> VaultError:
        # These are how a keeper of another version refuses what it doesn't know.
        if self.version_mismatch and code in (Invalid.code, Unavailable.code):
            cause = f"{cause.rstrip('.')}. {self.version_mismatch}"
        return super()._error(code, cause)
