"""Carries an SDK server over stdin and stdout.

The SDK's own transport reads lines of any length, alters bytes that are not UTF-8, leaves broken JSON
unanswered, and drops the calls in progress when stdin closes. This one does none of that.
"""

import asyncio
import select
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.server import Server
from mcp.shared.message import ServerMessageMetadata, SessionMessage

from app.mcp.framing import Refusal, decode
from app.mcp.opening import REPLAYED_ID
from app.mcp.pipes import Line, Pipes

_LAST_ANSWERS_SECONDS = 30


class Stdio:
    def __init__(self, pipes: Pipes, on_input_closed: Callable[[], None]) -> None:
        self._pipes = pipes
        self._on_input_closed = on_input_closed
        self._received: asyncio.Queue[types.JSONRPCMessage | Refusal | None] = asyncio.Queue()
        self._unanswered = 0
        self._progress = asyncio.Event()
        self._writer = ThreadPoolExecutor(1, "stdout")
        self._writing: Future[None] | None = None

    async def run(self, server: Server[Any]) -> None:
        """Returns when stdin has closed and its requests are answered, or when nobody reads stdout."""
        to_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, from_server = anyio.create_memory_object_stream[SessionMessage]()
        self._pipes.hand_over(partial(self._receive, asyncio.get_running_loop()))
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._deliver, to_server)
            tasks.start_soon(server.run, incoming, outgoing, server.create_initialization_options())
            await self._relay(from_server)
            tasks.cancel_scope.cancel()

    def _receive(self, loop: asyncio.AbstractEventLoop, line: Line | None) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(self._received.put_nowait, None if line is None else decode(line))

    async def _deliver(self, to_server: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        cancellable = ServerMessageMetadata(on_request_unanswered=self._settle_one)
        with to_server:
            while (message := await self._received.get()) is not None:
                if isinstance(message, Refusal):
                    await self._send(message.answer)
                elif isinstance(message, types.JSONRPCRequest):
                    self._unanswered += 1
                    await to_server.send(SessionMessage(message, cancellable))
                else:
                    await to_server.send(SessionMessage(message))
            self._on_input_closed()
            with suppress(TimeoutError):
                while self._unanswered > 0:
                    self._progress.clear()
                    await asyncio.wait_for(self._progress.wait(), _LAST_ANSWERS_SECONDS)

    async def _relay(self, from_server: MemoryObjectReceiveStream[SessionMessage]) -> None:
        with from_server:
            async for item in from_server:
                is_answered = getattr(item.message, "id", None) == REPLAYED_ID
                if not is_answered and not await self._send(item.message):
                    return
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    await self._settle_one()

    async def _settle_one(self) -> None:
        self._unanswered -= 1
        self._progress.set()

    async def _send(self, message: types.JSONRPCMessage) -> bool:
        """False if the client has gone."""
        line = message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n"
        try:
            if rest := self._write_what_fits(line):
                self._writing = self._writer.submit(self._pipes.write, rest)
                await asyncio.wrap_future(self._writing)
        except ConnectionError:
            return False
        return True

    def _write_what_fits(self, line: bytes) -> memoryview:
        """A write that can't block needs no thread. Returns the rest."""
        rest = memoryview(line)
        if self._writing is None or self._writing.done():
            while rest and select.select([], [self._pipes.output], [], 0)[1]:
                self._pipes.write(rest[: select.PIPE_BUF])
                rest = rest[select.PIPE_BUF :]
        return rest
