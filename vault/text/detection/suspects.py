"""What could be a credential though nothing says so. It is masked in a text that is known to hold one."""

import re
from collections.abc import Iterator

from vault.text.detection.candidates import candidates
from vault.text.detection.rule import Span, fits, holds
from vault.text.detection.values import is_key_like, is_password_like, is_unmistakable

_SEGMENT = re.compile(rb"[^/?&=:@#;()\[\]{}<>]++")
# A URL, a path, a call or the rest of one after a mask: only a part of it could be a credential.
_COMPOUND = r"://|^[@/&?;:~]|\w\.\w+[:/]|\w\(|^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$"


def find_suspects(data: bytes, in_a_name: bool) -> Iterator[Span]:
    """Names join memories, and many look like weak passwords, so in a name it takes more."""
    could_be = is_unmistakable if in_a_name else _could_be_one
    for start, end in candidates(data):
        value = data[start:end]
        if not holds(_COMPOUND, value) and could_be(value):
            yield start, end
        elif not value.isalnum():
            for segment in _SEGMENT.finditer(data, start, end):
                if is_unmistakable(segment[0]) or (not in_a_name and _is_noise(segment[0])):
                    yield segment.span()


def _is_noise(value: bytes) -> bool:
    return is_key_like(value) and holds(r"\d|[a-z][A-Z]", value)


def _could_be_one(value: bytes) -> bool:
    is_mixed = len(value) >= 6 and holds(r"\d|\w[@#$%^&*]|!\w", value)
    return (is_mixed and is_password_like(value)) or _is_noise(value) or fits(r"\d{6,}", value)
