"""Where the members of an object or array stand in a text that is known to be valid JSON."""

import json
import re
from typing import NamedTuple

_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class JsonMember(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


class JsonContainer:
    """The object or array that opens at `start`, or after the white space there."""

    def __init__(self, text: str, start: int = 0) -> None:
        self._text = text
        self.open = self._past_gap(start)
        self.members: list[JsonMember] = []
        position = self._past_gap(self.open + 1)
        while text[position] not in "]}":
            key, value_start = len(self.members), position
            if text[self.open] == "{":
                key, key_end = _DECODER.raw_decode(text, position)
                value_start = self._past_gap(key_end)
            end = _DECODER.raw_decode(text, value_start)[1]
            self.members.append(JsonMember(key, position, value_start, end))
            position = self._past_gap(end)
        self.close = position
        self.by_key = {member.key: member for member in self.members}
        """Of two members with one name, the last counts."""

    def child(self, key: str | int) -> "JsonContainer":
        return JsonContainer(self._text, self.by_key[key].value_start)

    def lines(self) -> list[int]:
        """The line on which each member begins."""
        lines, line, counted_to = [], 1, 0
        for member in self.members:
            line += self._text.count("\n", counted_to, member.start)
            lines.append(line)
            counted_to = member.start
        return lines

    def _past_gap(self, position: int) -> int:
        gap = _GAP.match(self._text, position)
        return gap.end() if gap else position
