"""The standard streams. They are UTF-8 in any locale, stdout carries only data, and nothing that is
written through here can drive a terminal.
"""

import io
import json
import os
import sys
from typing import Any

from vault import limits
from vault.errors import Invalid, Limit
from vault.model.display import printable, printable_json


def use_utf8() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            # Closed by the caller. Left free, its descriptor would go to the keeper's socket.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def print_text(text: str) -> None:
    print(printable(text), flush=True)


def print_document(text: str) -> None:
    """Prints a document. To a file or a pipe it goes exactly as it is, since a program will read it."""
    print(printable(text) if sys.stdout.isatty() else text, end="", flush=True)


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    print(printable_json(text), flush=True)


def tell(message: str) -> None:
    """A note, warning or error for the person, on stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    tell(f"warning: {message}")


def abandon_stdout() -> None:
    """Gives up on a broken stdout, which Python would otherwise flush again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def text_or_stdin(value: str) -> str:
    """The text, or for `-` standard input less its byte order mark and its last line ending."""
    if value != "-":
        return value
    data = sys.stdin.buffer.read(limits.REQUEST_BYTES + 1)
    if len(data) > limits.REQUEST_BYTES:
        raise Limit(f"standard input is over the limit of {limits.REQUEST_BYTES // 2**20} MiB; split it")
    try:
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").removesuffix("\n")
    except UnicodeError:
        raise Invalid("standard input is not UTF-8 text; convert it, for example with iconv") from None
