"""Whose turn it is to use the database and the indexes in memory.

One thread runs at a time: the one with the baton. A long reader or writer passes it on every few
milliseconds. Threads that ran at once would be slower, since each SQL step gives up the interpreter.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

SLICE_SECONDS = 0.005


class FairLock:
    """Goes to its waiters in order, so that a thread which takes it again and again starves nobody."""

    def __init__(self) -> None:
        self.waiters: deque[threading.Lock] = deque()
        self.holder: int | None = None
        self._guard = threading.Lock()
        self._is_held = False

    def acquire(self, seconds: float = -1) -> bool:
        turn = None
        with self._guard:
            if self._is_held:
                self.waiters.append(turn := threading.Lock())
                turn.acquire()
            self._is_held = True
        if turn and not turn.acquire(timeout=seconds):
            with self._guard:
                if turn in self.waiters:
                    self.waiters.remove(turn)
                    return False
        self.holder = threading.get_ident()
        return True

    def release(self) -> None:
        with self._guard:
            self.holder = None
            if self.waiters:
                self.waiters.popleft().release()
            else:
                self._is_held = False

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


class Turns:
    def __init__(self) -> None:
        self.baton = FairLock()
        self.readers: dict[int, threading.Event] = {}
        """By thread, each with the event of its end. Only the baton's holder changes it."""
        self._door = FairLock()
        self._slice_ends = 0.0

    @property
    def is_slice_over(self) -> bool:
        return time.monotonic() > self._slice_ends

    def take(self) -> None:
        self.baton.acquire()
        self._slice_ends = time.monotonic() + SLICE_SECONDS

    def pass_on(self) -> None:
        """Lets those who wait go first, if the holder has had its slice."""
        if self.baton.waiters and self.is_slice_over:
            self.baton.release()
            self.take()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """The holder does without the baton, for work that touches nothing in memory."""
        self.baton.release()
        try:
            yield
        finally:
            if not self.baton.acquire(0):
                self.take()

    @contextmanager
    def reader(self) -> Iterator[None]:
        with self._door:
            pass
        self.take()
        self.readers[threading.get_ident()] = threading.Event()
        try:
            yield
        finally:
            self.readers.pop(threading.get_ident()).set()
            self.baton.release()

    def outlast_readers(self) -> None:
        """Returns, with the baton, once no reader is under way.

        New ones may begin while the present ones last, so a long one holds up no other. After that they wait.
        """
        if self.readers:
            self._await_readers()
            with self._door:
                while self.readers:
                    self._await_readers()

    def _await_readers(self) -> None:
        ends = list(self.readers.values())
        with self.aside():
            for end in ends:
                end.wait()
