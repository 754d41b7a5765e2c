"""An exported archive: one line of JSON in the clear, then gzipped JSON Lines under AES-256-GCM.

The first line carries the vault's header, so the file opens without the vault, and after its keys change.
"""

import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from vault.crypto.ciphers import NotAuthentic, decrypt, encrypt
from vault.crypto.header import Header
from vault.crypto.keys import Keyring, Purpose
from vault.errors import Invalid
from vault.files import write_atomically
from vault.model.archive import ArchivedMemory
from vault.model.base import Model

VERSION = 2
_LONGEST_FIRST_LINE = 64 * 1024


class _Kind(Model):
    format: Literal["lockleaf-archive"]
    version: int


class _FirstLine(_Kind):
    header: Header


def write_archive(path: Path, header: Header, keyring: Keyring, memories: Iterable[ArchivedMemory]) -> None:
    first = _FirstLine(format="lockleaf-archive", version=VERSION, header=header).model_dump_json().encode()
    packed = gzip.compress(b"".join(memory.model_dump_json().encode() + b"\n" for memory in memories))
    ciphertext = encrypt(keyring.derive(Purpose.ARCHIVE), Purpose.ARCHIVE, packed, first)
    try:
        write_atomically(path, first + b"\n" + ciphertext)
    except OSError as error:
        raise Invalid(f"cannot write {path} ({error.strerror}); check its folder and free space") from None


class ArchiveFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with path.open("rb") as file:
                self._first = file.readline(_LONGEST_FIRST_LINE).removesuffix(b"\n")
                self.header = self._read_header()
                self._ciphertext = file.read()
        except OSError as error:
            raise Invalid(f"cannot read {path} ({error.strerror}); check its name") from None

    def open(self, keyring: Keyring) -> list[ArchivedMemory]:
        """`keyring` is what `header` unwraps."""
        try:
            packed = decrypt(keyring.derive(Purpose.ARCHIVE), Purpose.ARCHIVE, self._ciphertext, self._first)
        except NotAuthentic:
            raise Invalid(
                f"{self._path} was cut short or changed since it was exported; use another copy"
            ) from None
        return [ArchivedMemory.model_validate_json(line) for line in gzip.decompress(packed).splitlines()]

    def _read_header(self) -> Header:
        try:
            if _Kind.model_validate_json(self._first).version > VERSION:
                raise Invalid(f"a newer Lockleaf wrote {self._path}; upgrade Lockleaf to read it")
            return _FirstLine.model_validate_json(self._first).header
        except ValueError:
            raise Invalid(
                f"{self._path} is not an archive, or is damaged; give a file from `lockleaf archive export`"
            ) from None
