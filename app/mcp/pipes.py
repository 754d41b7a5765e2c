"""The server's stdin and stdout, as lines. Reading starts before the SDK is there to take them."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from app.mcp.opening import Opening
from vault import limits

EDGE_BYTES = 1024


class Oversize(NamedTuple):
    edges: bytes
    """The first and last bytes of a line that is over the limit."""


Line = bytes | Oversize


def read_lines(source: BinaryIO) -> Iterator[Line]:
    while line := source.readline(limits.REQUEST_BYTES + 1):
        if len(line) > limits.REQUEST_BYTES and not line.endswith(b"\n"):
            yield Oversize(line[:EDGE_BYTES] + _skip_to_end(source, line))
        elif line := line.removeprefix(b"\xef\xbb\xbf").strip():
            yield line


def _skip_to_end(source: BinaryIO, start: bytes) -> bytes:
    """Returns the last bytes of the line."""
    tail = start[-EDGE_BYTES:]
    while not tail.endswith(b"\n") and (more := source.readline(1 << 20)):
        tail = (tail + more)[-EDGE_BYTES:]
    return tail


class Pipes:
    def __init__(self, opening: Opening) -> None:
        self._opening: Opening | None = opening
        self._backlog: list[Line | None] = []
        self._receive: Callable[[Line | None], None] = self._backlog.append
        self._guard = threading.Lock()
        # From here on, whatever a library prints goes to stderr.
        self.output = os.dup(1)
        os.dup2(2, 1)
        threading.Thread(target=self._read, name="stdin", daemon=True).start()

    def hand_over(self, receive: Callable[[Line | None], None]) -> None:
        """Ends the opening. `receive` gets the lines that it left, the later ones, and None at the end."""
        with self._guard:
            self._opening, self._receive = None, receive
            while self._backlog:
                receive(self._backlog.pop(0))

    def write(self, line: bytes | memoryview) -> None:
        rest = memoryview(line)
        while rest:
            rest = rest[os.write(self.output, rest) :]

    def _read(self) -> None:
        try:
            # Not sys.stdin: the interpreter can't exit while a thread holds that one's lock.
            with suppress(ConnectionError), os.fdopen(os.dup(0), "rb") as source:
                for line in read_lines(source):
                    self._take(line)
        finally:
            with self._guard:
                self._receive(None)

    def _take(self, line: Line) -> None:
        with self._guard:
            if self._opening is None or isinstance(line, Oversize):
                self._receive(line)
                return
            answer, left = self._opening.take(line)
            if answer:
                self.write(answer)
            if left:
                self._receive(left)
