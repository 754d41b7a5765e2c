"""The header on disk. Losing it loses the vault, so it is kept twice, each copy with a checksum.

The checksum tells damage from a wrong passphrase; it is no defence against tampering.
"""

import json
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from vault.crypto.header import HEADER_FORMAT, Header
from vault.crypto.keys import Keyring, Passphrase, canonical
from vault.errors import Conflict, Damaged, Unavailable
from vault.files import write_atomically
from vault.home import Home
from vault.swapping import finish_restore, locked_folder

_LARGEST_BYTES = 64 * 1024

Notify = Callable[[str], None]


def read_header(home: Home) -> Header:
    home.require_vault()
    finish_restore(home)
    header = _read_copy(home.header) or _read_copy(home.spare_header)
    if header is None:
        raise Damaged(
            f"the header {home.header} and its spare are both damaged or missing. The memories are "
            "untouched: put back a copy of either file from a backup of that folder"
        )
    return header


def damaged_copies(home: Home) -> list[Path]:
    header = read_header(home)
    return [path for path in (home.header, home.spare_header) if _read_copy(path) != header]


def write_header(home: Home, header: Header) -> None:
    fields = header.model_dump(mode="json")
    data = json.dumps({**fields, "checksum": _checksum(fields)}, indent=2).encode() + b"\n"
    try:
        write_atomically(home.header, data)
        write_atomically(home.spare_header, data)
    except OSError as error:
        raise Unavailable(
            f"cannot write to {home.root} ({error.strerror}); check its space and rights"
        ) from None


def replace_header(home: Home, expected: Header, header: Header) -> None:
    """The first copy decides. Writing over a header that has changed could lose the only keys that fit."""
    with locked_folder(home.root):
        if read_header(home) != expected:
            raise Conflict("the passphrase or the keys were changed meanwhile; try again")
        write_header(home, header)
        # One that a kill left half-way would go on opening with its own passphrase.
        for partial in home.root.glob(".header.*"):
            partial.unlink(missing_ok=True)


def mend_header(home: Home) -> list[Path]:
    """Returns the copies that it had to write again."""
    with locked_folder(home.root):
        if damaged := damaged_copies(home):
            write_header(home, read_header(home))
    return damaged


def open_keyring(home: Home, passphrase: Passphrase, notify: Notify) -> Keyring:
    """Also mends a damaged copy, once the passphrase has proved the other one."""
    keyring = read_header(home).open(passphrase)
    for path in mend_header(home):
        notify(f"The header file {path.name} was damaged or behind, and has been mended from its other copy.")
    return keyring


def _read_copy(path: Path) -> Header | None:
    try:
        with path.open("rb") as file:
            fields = json.loads(file.read(_LARGEST_BYTES))
        if not isinstance(fields, dict) or fields.pop("checksum", None) != _checksum(fields):
            return None
        if isinstance(fields.get("format"), int) and fields["format"] > HEADER_FORMAT:
            raise Unavailable("a newer Lockleaf wrote this vault, so it was left untouched; upgrade Lockleaf")
        return Header.model_validate_json(json.dumps(fields))
    except (FileNotFoundError, ValueError, RecursionError):
        return None
    except OSError as error:
        raise Unavailable(f"cannot read {path} ({error.strerror}); check its rights") from None


def _checksum(fields: object) -> str:
    return sha256(canonical(fields)).hexdigest()
