"""The shape of a built-in rule, and the one place where patterns are compiled.

Rules read UTF-8 bytes, because RE2's wrapper encodes a `str` again at every call. Their spans are byte
offsets. Text that is already masked reaches them as a run of `MASKED` bytes.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import re2

from vault.text.detection.hits import Kind

Span = tuple[int, int]
Match = Any  # RE2's wrapper has no types.
MASKED = b"\x00"

# A token starts at a word's edge, or after an escaped line break or a URL-encoded character.
EDGE = r"(?:\b|_|\\[nrt]|%[0-9A-F]{2})"
QUOTES = b"\"'`"


def options() -> Any:
    chosen = re2.Options()
    chosen.log_errors = False
    return chosen


@cache
def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), options())


@cache
def _test(pattern: str, whole: bool) -> Any:
    """A set of one pattern answers yes or no several times faster than a search does."""
    test = (re2.Set.FullMatchSet if whole else re2.Set.SearchSet)(options())
    test.Add(pattern)
    test.Compile()
    return test.Match


def fits(pattern: str, value: bytes) -> bool:
    return _test(pattern, True)(value) is not None


def holds(pattern: str, value: bytes) -> bool:
    return _test(pattern, False)(value) is not None


def words(listed: str) -> frozenset[bytes]:
    return frozenset(listed.encode().split())


def before(data: bytes, position: int, width: int = 40) -> bytes:
    return data[max(0, position - width) : position]


def captured(match: Match) -> Span:
    """The span of the first group that took part in the match."""
    start, end = next(span for group in range(1, match.re.groups + 1) if (span := match.span(group))[0] >= 0)
    return start, end


@dataclass(frozen=True)
class Rule:
    """`find` runs only on text that holds `trigger`. Triggers are tested together, in a few passes."""

    name: str
    trigger: str
    find: Callable[[bytes], Iterable[Span]]
    kind: Kind = "credential"


def pattern_rule(
    name: str, pattern: str, accept: Callable[[bytes], bool], trigger: str | None = None
) -> Rule:
    """A rule for what `pattern` captures, less a sentence's full stop, where `accept` agrees."""

    def find(data: bytes) -> Iterator[Span]:
        for match in compiled(pattern).finditer(data):
            start, end = captured(match)
            value = data[start:end]
            if data[end : end + 1] not in (b'"', b"'", b"@"):
                value = value.rstrip(b".")
            if value and accept(value):
                yield start, start + len(value)

    return Rule(name, trigger or pattern, find)
