"""What a scan reports. A hit holds offsets and a rule's name, never the text that it covers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["credential", "personal"]


@dataclass(frozen=True)
class Hit:
    """`text[start:end]` is the value alone, to the end of its token."""

    start: int
    end: int
    rule: str
    kind: Kind


@dataclass(frozen=True)
class CustomRule:
    """An RE2 pattern from the policy. It covers its whole match, extended to the end of the token."""

    name: str
    pattern: str
    kind: Kind


def _sealed(hit: Hit, _value: str) -> str:
    return f"[SEALED:{hit.rule}]"


def mask(text: str, hits: Sequence[Hit], replace: Callable[[Hit, str], str] = _sealed) -> str:
    """Put `replace(hit, value)` in the place of each hit. The hits must not overlap."""
    pieces: list[str] = []
    position = 0
    for hit in sorted(hits, key=lambda hit: hit.start):
        pieces += text[position : hit.start], replace(hit, text[hit.start : hit.end])
        position = hit.end
    return "".join([*pieces, text[position:]])
