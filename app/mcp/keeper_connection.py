"""A connection that reconnects when the keeper restarts. It carries calls one at a time, in order."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from app.admin.on_demand import open_client
from app.client.channel import KeeperGone
from app.client.connection import Client
from app.mcp.tools import ToolUse
from vault.errors import Locked, Unavailable
from vault.home import Home
from vault.model.caller import Identity


class KeeperConnection:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._worker = ThreadPoolExecutor(1, "keeper-line")
        self._guard = threading.Lock()
        self._client: Client | None = None
        self._closed = False

    def submit(self, identity: Identity, use: ToolUse) -> asyncio.Future[Any]:
        """Queues the call at once. Cancelling the future withdraws a call that has not begun."""
        return asyncio.wrap_future(self._worker.submit(self._call, identity, use))

    def close(self) -> None:
        """Ends the call in progress, and those behind it."""
        with self._guard:
            self._closed = True
        self._disconnect()
        self._worker.shutdown(wait=False)

    def _call(self, identity: Identity, use: ToolUse) -> Any:
        client = self._client
        if client and client.identity == identity:
            try:
                return client.call_raw(use.operation, use.arguments)
            except Locked as error:
                self._disconnect()
                # A write that the old keeper may have made must not be made twice.
                if isinstance(error, KeeperGone) and error.sent and not use.read_only:
                    raise
        try:
            return self._connect(identity).call_raw(use.operation, use.arguments)
        except KeeperGone:
            self._disconnect()
            if self._closed:
                raise input_closed_error() from None
            raise

    def _connect(self, identity: Identity) -> Client:
        self._disconnect()
        client = open_client(self._home, identity)
        with self._guard:
            if not self._closed:
                self._client = client
                return client
        client.close()
        raise input_closed_error()

    def _disconnect(self) -> None:
        with self._guard:
            client, self._client = self._client, None
        if client:
            client.close()


def input_closed_error() -> Unavailable:
    return Unavailable("the client closed the server's input; keep it open until the reply comes")
