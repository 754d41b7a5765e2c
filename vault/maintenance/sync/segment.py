"""A segment: a line that names its format, a random id, and frames of compressed JSON under AES-256-GCM.

Each frame is bound to its file, its place and whether it is the last, so none can be moved or cut off.
"""

import re
import secrets
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Any, TypeVar

from pydantic import Field

from vault.crypto.ciphers import NotAuthentic, decrypt, encrypt
from vault.crypto.keys import Key, Purpose
from vault.model.base import Model

VERSION = 2
_FIRST_LINE = re.compile(rb"lockleaf-segment ([0-9]{1,6})\n")
_ID_BYTES = 16
_LENGTH_BYTES = 4
_FRAME_BYTES = 4 << 20
"""A larger frame is cut, down to one change."""
_LARGEST_FRAME = 1 << 30
"""Format 1 put 200 changes in a frame, whatever their size."""
MOST_SEGMENTS = 1 << 24

Word = Annotated[str, Field(min_length=1, max_length=4096)]
Seconds = Annotated[float, Field(ge=0, lt=2**37)]
ModelT = TypeVar("ModelT", bound=Model)


class UnreadableSegment(Exception):
    """Says what is wrong with the file."""


class Manifest(Model):
    replica: Word
    number: Annotated[int, Field(ge=0, lt=MOST_SEGMENTS)]
    covers: dict[Word, Annotated[str, Field(pattern=r"^[0-9a-f]+$")]] = {}
    """In a checkpoint: for each replica, the numbers of the segments that it includes, as bits."""


class WireChange(Model):
    """A change, as it travels. Its kind and action may be a later release's."""

    stamp: Annotated[int, Field(ge=0, lt=2**62)]
    replica: Word
    at: Seconds
    agent: str
    kind: Word
    subject: Word
    action: Word
    body: dict[str, Any]
    warrant: str | None = None
    """A key of the frame's `warrants`."""
    needs: Annotated[int, Field(ge=1, lt=2**31)] = 1
    """The format that a replica must know to apply it."""


class Frame(Model):
    changes: list[WireChange] = []
    warrants: dict[str, bytes] = {}
    """The reviewer's statements, by their signatures in hexadecimal."""
    uses: dict[Word, Seconds] = {}
    """When memories were last used."""

    def only(self, changes: list[WireChange]) -> "Frame":
        """These changes, with their warrants and uses."""
        signatures, subjects = {entry.warrant for entry in changes}, {entry.subject for entry in changes}
        return Frame(
            changes=changes,
            warrants={key: statement for key, statement in self.warrants.items() if key in signatures},
            uses={key: used_at for key, used_at in self.uses.items() if key in subjects},
        )


def pack(key: Key, manifest: Manifest, frames: Iterable[Frame]) -> bytes:
    start = b"lockleaf-segment %d\n" % VERSION + secrets.token_bytes(_ID_BYTES)
    pieces = [start]

    def add(text: bytes, is_last: bool) -> None:
        sealed = encrypt(key, Purpose.SYNC, zlib.compress(text), _binding(start, len(pieces) - 1, is_last))
        pieces.append(len(sealed).to_bytes(_LENGTH_BYTES) + sealed)

    previous = _text(manifest)
    for text in chain.from_iterable(map(_cut, frames)):
        add(previous, is_last=False)
        previous = text
    add(previous, is_last=True)
    return b"".join(pieces)


def _text(model: Model) -> bytes:
    return model.model_dump_json(exclude_defaults=True).encode()


def _cut(frame: Frame) -> Iterator[bytes]:
    text, half = _text(frame), len(frame.changes) // 2
    # Each part would repeat the warrants, so their size is no reason to cut.
    if not half or len(text) - len(_text(Frame(warrants=frame.warrants))) <= _FRAME_BYTES:
        yield text
    else:
        for part in (frame.changes[:half], frame.changes[half:]):
            yield from _cut(frame.only(part))


class Segment:
    """Making one authenticates all of it, so that nothing of a damaged file is applied."""

    def __init__(self, key: Key, unverified: bytes) -> None:
        first = _FIRST_LINE.match(unverified)
        if first and int(first[1]) > VERSION:
            raise UnreadableSegment(
                "was written by a newer Lockleaf, and is left untouched; upgrade Lockleaf"
            )
        place = (first.end() if first else 0) + _ID_BYTES
        start = unverified[:place]
        self._packed: list[bytes] = []
        try:
            while place < len(unverified) or not self._packed:
                body = place + _LENGTH_BYTES
                place = body + int.from_bytes(unverified[place:body])
                bound = _binding(start, len(self._packed), place == len(unverified))
                self._packed.append(decrypt(key, Purpose.SYNC, unverified[body:place], bound))
        except NotAuthentic:
            raise UnreadableSegment(
                "is incomplete or was altered; a replica that has it will write it again"
            ) from None
        self.manifest = _parsed(Manifest, self._packed[0])

    def frames(self) -> Iterator[Frame]:
        return (_parsed(Frame, packed) for packed in self._packed[1:])


def _binding(start: bytes, number: int, is_last: bool) -> bytes:
    return start + number.to_bytes(_LENGTH_BYTES) + bytes([is_last])


def _parsed(model: type[ModelT], packed: bytes) -> ModelT:
    try:
        return model.model_validate_json(zlib.decompressobj().decompress(packed, _LARGEST_FRAME))
    except (zlib.error, ValueError):
        raise UnreadableSegment("holds something that this Lockleaf can't read; upgrade Lockleaf") from None
