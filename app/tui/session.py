"""The app's two connections to one keeper: one for calls, one for events. It ends when the keeper does."""

import asyncio
import secrets
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, suppress
from typing import ParamSpec, TypeVar

from app.client.reviewer import Reviewer
from app.tui.background import in_thread
from vault.clock import Clock
from vault.crypto.keys import ReviewerKeys
from vault.errors import Locked
from vault.home import Home
from vault.model.approvals import Approval
from vault.model.caller import Identity
from vault.model.events import Event, EventType
from vault.model.views import SpaceSummary
from vault.operations.base import Operation, ReplyT, RequestT

P = ParamSpec("P")
T = TypeVar("T")

_BATCH_SECONDS = 0.1
_EVENTS_KEPT = 1000


class Session:
    """The reviewer's connections. Making one blocks, and subscribes: no event falls after a read."""

    def __init__(self, home: Home, identity: Identity, keys: ReviewerKeys, clock: Clock) -> None:
        self.clock = clock
        self.zone = identity.zone.rules()
        """Where the person's days begin and end."""
        self.problems: list[str] = []
        """What is wrong with the vault. The workspace keeps it current."""
        self.queue: list[Approval] = []
        """The requests that wait, oldest first. The workspace keeps it current."""
        self.space: SpaceSummary | None = None
        """What the space switcher has picked. None is all of them."""
        self.came_from = ""
        """The section or view that last sent the person to another."""
        self.sync_url: str | None = None
        """Where the vault syncs. The workspace keeps it current."""
        self.recent: deque[tuple[int, Event]] = deque(maxlen=_EVENTS_KEPT)
        """The latest events, numbered from 1, oldest first."""
        self._closed = False
        identity = identity.model_copy(update={"window": secrets.token_hex(12)})
        with ExitStack() as opened:
            self.reviewer = opened.enter_context(Reviewer(home, identity, keys))
            listener = opened.enter_context(Reviewer(home, identity, keys))
            self._events = listener.events(presence=True)
            listener.drop_keys()
            self._connections = opened.pop_all()

    async def call(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT:
        return await self.run(self.reviewer.call, operation, request)

    async def run(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs a method of `reviewer` in a thread. A late answer is dropped: its screen is going away."""
        try:
            return await in_thread(work, *args, **kwargs)
        finally:
            if self._closed:
                raise asyncio.CancelledError

    async def batches(self) -> AsyncIterator[list[Event]]:
        """Events in bursts, so that an import can't flood the screen. Ends when the keeper has gone."""
        arrived: list[Event] = []

        def listen() -> None:
            with suppress(Locked):
                for event in self._events:
                    arrived.append(event)

        listening = asyncio.create_task(in_thread(listen))
        try:
            while not listening.done():
                await asyncio.wait([listening], timeout=_BATCH_SECONDS)
                if batch := arrived[:]:
                    del arrived[: len(batch)]
                    told = (event for event in batch if event.type is not EventType.FEED_GREW)
                    self.recent.extend(enumerate(told, self.recent[-1][0] + 1 if self.recent else 1))
                    yield batch
            listening.result()
        finally:
            listening.cancel()

    def drop_keys(self) -> None:
        """Ends the connection for calls. Events go on, so that a locked window can still ring."""
        self._closed = True
        self.queue, self.space = [], None
        self.reviewer.drop_keys()
        self.reviewer.close()

    def close(self) -> None:
        self.drop_keys()
        self._connections.close()
