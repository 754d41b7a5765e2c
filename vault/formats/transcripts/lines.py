"""The lines that a transcript's file has gained since it was last read."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import zstandard

from vault.errors import Unavailable
from vault.formats.transcripts.events import MISSHAPEN, Line

_EDGE = 4096


def parsed(data: bytes) -> Line | None:
    try:
        line = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    return line if isinstance(line, dict) else None


@contextmanager
def opened(file: Path) -> Iterator[BinaryIO]:
    try:
        with file.open("rb") as stream:
            if file.suffix.lower() == ".zst":
                yield io.BufferedReader(
                    zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
                )
            else:
                yield stream
    except zstandard.ZstdError as error:
        raise Unavailable(f"cannot unpack {file} ({error}); put a whole copy in its place") from None


def stamp_of(file: Path) -> tuple[int, int, int]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


class Appended:
    """JSON Lines that grow at the end."""

    def __init__(self) -> None:
        self._offset = self._number = 0
        self._stamp: tuple[int, int, int] | None = None
        self._head = self._tail = b""

    def is_rewritten(self, file: Path) -> bool:
        if self._stamp in (None, stamp := stamp_of(file)):
            return False
        assert self._stamp
        if stamp[0] != self._stamp[0] or stamp[1] <= self._stamp[1] or file.suffix.lower() == ".zst":
            return True
        with file.open("rb") as stream:
            head = stream.read(len(self._head))
            stream.seek(self._offset - len(self._tail))
            return (head, stream.read(len(self._tail))) != (self._head, self._tail)

    def new(self, file: Path) -> Iterator[tuple[int, Line | None]]:
        """Numbered, with None for one that is no JSON object. A last line waits until it is whole."""
        if self._stamp == (stamp := stamp_of(file)):
            return
        with opened(file) as stream:
            if self._offset:
                stream.seek(self._offset)
            for data in stream:
                line, number = parsed(data), self._number + 1
                if line is None and not data.endswith(b"\n"):
                    break
                self._offset += len(data)
                self._number += data.endswith(b"\n")
                self._head, self._tail = self._head or data[:_EDGE], (self._tail + data[-_EDGE:])[-_EDGE:]
                if not data.isspace():
                    yield number, line
        self._stamp = stamp


class Document:
    """One JSON document, which is written anew at each change."""

    def __init__(self, lines_of: Callable[[Line], Iterator[Line]]) -> None:
        self._lines_of = lines_of
        self._stamp: tuple[int, int, int] | None = None

    def is_rewritten(self, file: Path) -> bool:
        return self._stamp not in (None, stamp_of(file))

    def new(self, file: Path) -> Iterator[tuple[int, Line | None]]:
        if self._stamp is None:
            self._stamp = stamp_of(file)
            try:
                lines = list(self._lines_of(parsed(file.read_bytes()) or {}))
            except MISSHAPEN:
                raise Unavailable(f"{file} is not a whole transcript; export it again") from None
            yield from ((1, line) for line in lines)
