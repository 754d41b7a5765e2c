"""Getting keys and answers from a person: from the terminal or a file, never from arguments."""

import getpass
import io
import json
import os
import select
import sys
import termios
from pathlib import Path

from vault.errors import Invalid
from vault.model.display import printable

_TERMINAL = Path("/dev/tty")
_LONGEST_LINE = 64 * 1024
_PASTE_PAUSE = 0.2
"""Seconds of silence after a line that end a paste."""


def has_terminal() -> bool:
    """Whether a person can be asked. An agent's shell often inherits a terminal that it doesn't use."""
    if sys.stdin.isatty():
        return True
    try:
        with _TERMINAL.open("rb"):
            return sys.stderr.isatty()
    except OSError:
        return False


def read_or_ask(file: Path | None, what: str, option: str) -> str:
    """A hidden value, from the file that `option` named or else from the terminal."""
    return first_line(file, what) if file else ask_hidden(what, option)


def ask_hidden(what: str, option: str) -> str:
    """Asks without echo. `option` is how a script gives the same thing."""
    if not has_terminal():
        raise Invalid(
            f"this needs the {what}, and there is no terminal to ask on. A person must run it in a "
            f"terminal, or give {option} FILE"
        )
    try:
        return getpass.getpass(f"{what.capitalize()}: ")
    except UnicodeError:
        raise Invalid(
            f"the terminal did not send valid text; fix its locale, or give {option} FILE"
        ) from None
    except (KeyboardInterrupt, EOFError):
        print(file=sys.stderr)
        raise


def ask_value() -> str:
    """A secret from the terminal on standard input, without echo. A paste may have several lines."""
    descriptor = sys.stdin.fileno()
    usual, hidden = termios.tcgetattr(descriptor), termios.tcgetattr(descriptor)
    # The terminal's own line editing would cut a long value short.
    hidden[3] &= ~(termios.ECHO | termios.ICANON)
    hidden[6][termios.VMIN], hidden[6][termios.VTIME] = 1, 0
    typed = bytearray()
    termios.tcsetattr(descriptor, termios.TCSAFLUSH, hidden)
    try:
        print("Value: ", end="", file=sys.stderr, flush=True)
        while b"\n" not in typed or select.select([descriptor], [], [], _PASTE_PAUSE)[0]:
            key = os.read(descriptor, 1)
            if key in (b"", usual[6][termios.VEOF]):
                break
            if key == usual[6][termios.VKILL]:
                typed.clear()
            elif key in (b"\b", usual[6][termios.VERASE]):
                typed = bytearray(typed.decode(errors="replace")[:-1].encode())
            else:
                typed += key
    finally:
        termios.tcsetattr(descriptor, termios.TCSAFLUSH, usual)
        print(file=sys.stderr)
    try:
        return typed.decode().removesuffix("\n")
    except UnicodeError:
        raise Invalid("the terminal did not send valid text; fix its locale, or pipe the value in") from None


def ask_new_passphrase(option: str) -> str:
    from app.admin.control import check_new_passphrase
    from vault.crypto.keys import Passphrase

    typed = ask_hidden("new passphrase", option)
    check_new_passphrase(Passphrase(typed))
    if ask_hidden("new passphrase again", option) != typed:
        raise Invalid("the two passphrases differ, so nothing was changed; try again")
    return typed


def confirm(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")


def ask(question: str) -> str:
    """A line from the terminal; empty at the end of input. Only what is typed after the question counts."""
    descriptor = os.dup(sys.stdin.fileno()) if sys.stdin.isatty() else os.open(_TERMINAL, os.O_RDONLY)
    with os.fdopen(descriptor, "rb", buffering=0) as terminal:
        termios.tcflush(terminal, termios.TCIFLUSH)
        print(f"{printable(question)} ", end="", file=sys.stderr, flush=True)
        return terminal.readline().decode(errors="replace").strip()


def first_line(path: Path, what: str) -> str:
    """A file's first line, less its byte order mark and ending. Spaces may be part of a passphrase."""
    try:
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.peek(4)[:4])
            line = io.TextIOWrapper(file, encoding, "surrogateescape").readline(_LONGEST_LINE)
        line.encode()
    except OSError as error:
        raise Invalid(f"cannot read the {what} file {path} ({error.strerror}); check its path") from None
    except UnicodeError:
        raise Invalid(f"the {what} file {path} is not UTF-8 text; save it as UTF-8") from None
    if not line.strip():
        raise Invalid(f"the first line of {path} is empty; put the {what} there")
    return line.removesuffix("\n")
