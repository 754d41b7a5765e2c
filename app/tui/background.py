"""Work that blocks runs off the UI thread, and each failure of it reaches the person.

A `VaultError` is shown as a notification. Anything else is a bug, and ends the app with a report.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import ParamSpec, TypeVar

from textual.dom import DOMNode

from app.tui.textual_internals import is_being_removed
from vault.errors import VaultError
from vault.model.display import printable

P = ParamSpec("P")
T = TypeVar("T")


async def in_thread(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Runs blocking work on a daemon thread. Unlike `asyncio.to_thread`, it can't hold up quitting."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(*args, **kwargs))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def error_sentence(error: VaultError) -> str:
    message = printable(error.message)
    return message[:1].upper() + message[1:].rstrip(".") + "."


def report(node: DOMNode, error: VaultError) -> None:
    node.app.notify(error_sentence(error), severity="error", timeout=10, markup=False)


class Job:
    """Background work that never overlaps itself. Starts while it runs make it run once more.

    So `work` reads the current state when it begins, and a burst of keys or events costs two calls.
    """

    def __init__(self, node: DOMNode, work: Callable[[], Awaitable[None]]) -> None:
        self._node = node
        self._work = work
        self._wanted = False
        self._running = False

    def start(self) -> None:
        self._wanted = True
        if not self._running and not is_being_removed(self._node):
            self._running = True
            self._node.run_worker(self._run, group="job")  # type: ignore[arg-type]

    async def _run(self) -> None:
        try:
            while self._wanted:
                self._wanted = False
                try:
                    await self._work()
                except VaultError as error:
                    report(self._node, error)
        finally:
            self._running = False


def if_confirmed(node: DOMNode, work: Callable[[], Awaitable[None]]) -> Callable[[bool | None], None]:
    """A dialog's callback that starts `work` on a yes."""
    return lambda yes: Job(node, work).start() if yes else None
