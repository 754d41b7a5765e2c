"""Frames on the keeper's socket: a four-byte length, then one JSON object. No error quotes a frame."""

import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vault.errors import Invalid, Limit

PROTOCOL = 1

# Messages about the connection itself; every other name is an operation.
HELLO = "keeper.hello"
PROVE = "keeper.prove"
SUBSCRIBE = "keeper.subscribe"
LOCK = "keeper.lock"

_LENGTH = struct.Struct(">I")
_LONGEST_ADDRESS = 100


def too_large(most_bytes: int) -> Limit:
    return Limit(f"one message may be {most_bytes // 2**20} MiB at most; send or ask for less at a time")


def frame(payload: bytes) -> bytes:
    return _LENGTH.pack(len(payload)) + payload


def send(connection: socket.socket, payload: bytes) -> None:
    connection.sendall(frame(payload))


def receive(connection: socket.socket, most_bytes: int) -> bytes:
    """Reads one frame. Raises ConnectionError when the other end has gone."""
    (length,) = _LENGTH.unpack(_read_exactly(connection, _LENGTH.size))
    if length > most_bytes:
        raise too_large(most_bytes)
    return _read_exactly(connection, length)


def decode(payload: bytes) -> dict[str, Any]:
    from pydantic_core import from_json  # Here, since the hook loads this module.

    try:
        message = from_json(payload, allow_inf_nan=False, cache_strings="keys")
    except ValueError:
        message = None
    if not isinstance(message, dict):
        raise Invalid("a request must be one JSON object in UTF-8, with finite numbers and modest nesting")
    return message


def _read_exactly(connection: socket.socket, count: int) -> bytes:
    parts = []
    while count:
        part = connection.recv(min(count, 1 << 20))
        if not part:
            raise ConnectionResetError
        parts.append(part)
        count -= len(part)
    return b"".join(parts)


@contextmanager
def address_of(path: Path) -> Iterator[str]:
    """The address for a socket file. It may have about 100 bytes, so a longer path goes through a link."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        yield str(path)
        return
    import tempfile

    with tempfile.TemporaryDirectory(prefix="lockleaf-", dir="/tmp") as folder:
        link = Path(folder, "run")
        link.symlink_to(path.parent)
        yield str(link / path.name)


def peer_uid(connection: socket.socket) -> int:
    if sys.platform == "darwin":
        level_local, peer_credentials = 0, 1
        return int(struct.unpack_from("II", connection.getsockopt(level_local, peer_credentials, 76))[1])
    return int(struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1])
