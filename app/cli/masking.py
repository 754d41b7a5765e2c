"""Hides secrets in a stream of bytes, wherever the reads happen to cut it.

Only bytes that could be the start of a secret are held back, so prompts and progress show at once.
"""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, quote_plus

# A shorter piece of a value would be masked in ordinary output.
_SHORTEST_PIECE = 8
_URL_SAFE = bytes.maketrans(b"+/", b"-_")


def spellings(value: str) -> set[bytes]:
    """The value as programs commonly print it."""
    value = value.strip()
    as_json = json.dumps(value)[1:-1]
    texts = {value, value.replace("\n", "\r\n"), quote(value), quote(value, safe=""), quote_plus(value)}
    texts |= {as_json, as_json.replace("/", "\\/"), json.dumps(value, ensure_ascii=False)[1:-1]}
    raw = value.encode()
    encoded = {*_base64_cores(raw), base64.b64encode(raw), *base64.encodebytes(raw).splitlines()}
    pieces = encoded | {piece.translate(_URL_SAFE) for piece in encoded}
    pieces |= {line.strip() for line in raw.splitlines()}
    return {text.encode() for text in texts if text} | {p for p in pieces if len(p) >= _SHORTEST_PIECE}


def _base64_cores(raw: bytes) -> Iterator[bytes]:
    """The characters that depend on `raw` alone, for each place where it may start in a longer text."""
    for offset, mixed in enumerate((0, 2, 3)):
        yield base64.b64encode(bytes(offset) + raw)[mixed : (offset + len(raw)) * 8 // 6]


class Masker:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._marks = {
            spelling: f"[MASKED:{name}]".encode()
            for name, value in values.items()
            for spelling in spellings(value)
        }
        self._pattern = re.compile(b"|".join(map(re.escape, sorted(self._marks, key=len, reverse=True))))
        self._held = b""

    def feed(self, data: bytes) -> bytes:
        """What can be shown now. Empty `data` is the end of the stream."""
        text = self._held + data
        shown, place = [], 0
        undecided = self._first_undecided(text, 0) if data else len(text)
        while (found := self._pattern.search(text, place)) and found.start() < undecided:
            shown += [text[place : found.start()], self._marks[found[0]]]
            place = found.end()
            if place > undecided:
                undecided = self._first_undecided(text, place)
        self._held = text[undecided:]
        return b"".join([*shown, text[place:undecided]])

    def _first_undecided(self, text: bytes, start: int) -> int:
        """Where the longest ending begins that more bytes could turn into a secret."""
        first = len(text)
        for spelling in self._marks:
            place = max(start, len(text) - len(spelling) + 1)
            while (place := text.find(spelling[:1], place, first)) >= 0:
                if spelling.startswith(text[place:]):
                    first = place
                place += 1
        return first
