"""The backup file: a line with its format, a line with the vault's header, their SHA-256, and then frames.

A frame is a 4-byte length and a ciphertext, bound to that SHA-256 and to its own number. The first holds the
manifest, and the others the database's file, whose size the manifest gives.
"""

import re
import secrets
from collections.abc import Iterable, Iterator
from datetime import datetime
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import IO

from vault.crypto.ciphers import NotAuthentic, decrypt, encrypt
from vault.crypto.header import HEADER_FORMAT, Header
from vault.crypto.keys import EverydayKey, Purpose
from vault.errors import Damaged, Invalid, Unavailable, VaultError
from vault.model.base import Model
from vault.storage import LATEST_FORMAT

BACKUP_FORMAT = 1
CHUNK_BYTES = 2**20

_FIRST_LINE = re.compile(rb"lockleaf backup ([1-9][0-9]{0,8})\n")
_LONGEST_LINE = 64 * 1024
_LONGEST_FRAME = CHUNK_BYTES + 64


class BackupManifest(Model):
    at: datetime
    database_format: int
    database_bytes: int


class _Opening(Model):
    id: str
    """Random, so that no frame of one backup fits another."""
    header: Header


def encode(
    header: Header, key: EverydayKey, manifest: BackupManifest, chunks: Iterable[bytes]
) -> Iterator[bytes]:
    opening = _Opening(id=secrets.token_hex(16), header=header)
    lines = f"lockleaf backup {BACKUP_FORMAT}\n{opening.model_dump_json()}\n".encode()
    digest, backup_key = sha256(lines).digest(), key.derive(Purpose.BACKUP)
    yield lines + digest
    for number, plain in enumerate(chain([manifest.model_dump_json().encode()], chunks)):
        sealed = encrypt(backup_key, Purpose.BACKUP, plain, digest + number.to_bytes(8))
        yield len(sealed).to_bytes(4) + sealed


class BackupReader:
    """Reads the header at once; the rest takes the key that the header wraps."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self._file = file
        self._path = path
        first = file.readline(32)
        if not (match := _FIRST_LINE.fullmatch(first)):
            raise Invalid(f"{path} is not a Lockleaf backup, or its start is damaged; name another file")
        self._refuse_if(is_newer=int(match[1]) > BACKUP_FORMAT)
        second = file.readline(_LONGEST_LINE)
        self._digest = sha256(first + second).digest()
        if file.read(len(self._digest)) != self._digest:
            raise self._damaged()
        try:
            self.header = _Opening.model_validate_json(second).header
        except ValueError:
            raise self._damaged() from None
        self._refuse_if(is_newer=self.header.format > HEADER_FORMAT)

    def open(self, key: EverydayKey) -> tuple[BackupManifest, Iterator[bytes]]:
        """Decrypts the backup. The database is whole only once its chunks have run out without an error."""
        try:
            manifest = BackupManifest.model_validate_json(self._frame(key, 0))
        except ValueError:
            raise self._damaged() from None
        self._refuse_if(is_newer=manifest.database_format > LATEST_FORMAT)
        return manifest, self._chunks(key, manifest.database_bytes)

    def _chunks(self, key: EverydayKey, left: int) -> Iterator[bytes]:
        number = 0
        while left > 0:
            number += 1
            chunk = self._frame(key, number)
            left -= len(chunk)
            yield chunk
        if left or self._file.read(1):
            raise self._damaged()

    def _frame(self, key: EverydayKey, number: int) -> bytes:
        sealed = self._file.read(min(int.from_bytes(self._file.read(4)), _LONGEST_FRAME))
        try:
            return decrypt(
                key.derive(Purpose.BACKUP), Purpose.BACKUP, sealed, self._digest + number.to_bytes(8)
            )
        except NotAuthentic:
            raise self._damaged() from None

    def _refuse_if(self, *, is_newer: bool) -> None:
        if is_newer:
            raise Unavailable(
                f"a newer Lockleaf wrote the backup {self._path}, so it was left untouched; upgrade Lockleaf"
            )

    def _damaged(self) -> Damaged:
        return Damaged(f"the backup {self._path} is damaged or cut short; use another copy, or an older one")


def is_backup_of(path: Path, key: EverydayKey) -> bool:
    with path.open("rb") as file:
        try:
            BackupReader(file, path).open(key)
        except VaultError:
            return False
    return True
