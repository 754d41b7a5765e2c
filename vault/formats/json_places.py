"""Finds the lines on which a JSON array's items stand, so that a problem can name one."""

import json
import re
from collections.abc import Iterator

_BETWEEN_VALUES = re.compile(r"[\s,:]*")


class ArrayLines:
    def __init__(self, text: str) -> None:
        """The text is known to be valid JSON."""
        self._text = text
        self._decoder = json.JSONDecoder()
        self._known: dict[int, dict[str | int, int]] = {}

    def of(self, *path: str | int) -> list[int]:
        start = self._skip(0)
        for step in path:
            start = self._children(start)[step]
        lines, line, counted_to = [], 1, 0
        for offset in self._children(start).values():
            line += self._text.count("\n", counted_to, offset)
            lines.append(line)
            counted_to = offset
        return lines

    def _children(self, start: int) -> dict[str | int, int]:
        if start not in self._known:
            self._known[start] = dict(self._walk(start))
        return self._known[start]

    def _walk(self, start: int) -> Iterator[tuple[str | int, int]]:
        offset, number = self._skip(start + 1), 0
        while self._text[offset] not in "]}":
            step = number
            if self._text[start] == "{":
                step, end = self._decoder.raw_decode(self._text, offset)
                offset = self._skip(end)
            yield step, offset
            offset, number = self._skip(self._decoder.raw_decode(self._text, offset)[1]), number + 1

    def _skip(self, offset: int) -> int:
        gap = _BETWEEN_VALUES.match(self._text, offset)
        return gap.end() if gap else offset
