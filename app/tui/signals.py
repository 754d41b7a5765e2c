"""Ending the app on a signal, with the terminal left as it was found."""

import asyncio
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from textual.app import App

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
# Textual draws on standard error.
_TERMINAL = 2


class SignalHandler:
    """Ends the app on a signal. While none runs it is only noted: stopping could orphan a keeper."""

    def __init__(self) -> None:
        self._received: list[int] = []
        self._app: App[None] | None = None
        self._clean_up: Callable[[], None] = lambda: None
        self._had_terminal = os.isatty(_TERMINAL)

    @contextmanager
    def handled(self) -> Iterator["SignalHandler"]:
        """Handles signals for a block. After one, it exits with the status that a shell would give."""
        before = {number: signal.signal(number, self._stop) for number in _SIGNALS}
        try:
            yield self
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
        if self._received:
            raise SystemExit(128 + self._received[0])

    def run(self, app: App[None], clean_up: Callable[[], None] = lambda: None) -> None:
        """Runs the app. `clean_up` is called if the process must end without returning from here."""

        async def until_the_end() -> None:
            self._app, self._clean_up = app, clean_up
            try:
                if not self._received:
                    await app.run_async()
            finally:
                self._app = None

        asyncio.run(until_the_end())

    def _stop(self, number: int, _frame: FrameType | None) -> None:
        self._received.append(number)
        if self._app is None:
            return
        if self._had_terminal and not os.isatty(_TERMINAL):
            # The terminal has hung up, and Textual may wait for ever to write to it.
            try:
                self._clean_up()
            finally:
                os._exit(128 + number)
        asyncio.get_running_loop().call_soon_threadsafe(self._app.exit)
