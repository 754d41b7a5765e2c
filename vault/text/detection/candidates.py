"""Cuts a text into the stretches that could each be one value, whatever its language or syntax."""

import re
from collections.abc import Iterator

from vault.text.detection.assignments import trim
from vault.text.detection.rule import Span

# Latin letters with accents belong to a word. Other scripts end it, since some put no space between words.
# Neither pattern backtracks, and `re` lists short matches ten times faster.
_RUN = re.compile(rb"(?:[!#-&(-+\--_a-{}~]|[\xc3-\xc5][\x80-\xbf]|(?<=\w)'(?=\w))++")
_NAME = re.compile(rb"[(\[{']*+(?:[\w.-]++(?:=(?!=|$)|:(?!//|:)))?")


def candidates(data: bytes) -> Iterator[Span]:
    """Without a `name=` before it, or the punctuation around it."""
    for run in _RUN.finditer(data):
        start, end = run.span()
        if not run[0].isalpha():
            name = _NAME.match(data, start, end)
            start = name.end() if name else start
            end = start + len(trim(data[start:end]))
        if end - start >= 4:
            yield start, end
