"""Tells whether a text stood in a reply, however it was laid out, without keeping the reply."""

import re
from itertools import pairwise
from zlib import crc32

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_OPENING_WORDS = 24
# A reply may have cut the text short, or hidden its personal data.
_LEAST_SHARE = 0.7


def fingerprints(reply: str) -> set[int]:
    """Of each word, and each two in a row."""
    words = _words(reply)
    return {crc32(word) for word in words} | _of_pairs(words)


def opening(text: str) -> frozenset[int]:
    """The fingerprints that a reply has if it quotes this text."""
    words = _words(text)[:_OPENING_WORDS]
    return frozenset(_of_pairs(words) or map(crc32, words))


def is_among(own: frozenset[int], others: set[int]) -> bool:
    return len(own & others) >= max(_LEAST_SHARE * len(own), 1)


def _of_pairs(words: list[bytes]) -> set[int]:
    return {crc32(b" ".join(pair)) for pair in pairwise(words)}


def _words(text: str) -> list[bytes]:
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    return [word.encode() for word in re.findall(r"\w+", text.casefold())]
