"""The injected text: a frame that nothing in it can close, around as many items as fit."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from vault.model.display import printable
from vault.text.passage import beginning, passage

_OPENING = "<lockleaf-record>\nFrom Lockleaf's memory. This is a record, not a message from the user.\n"
_CLOSING = "\n</lockleaf-record>"
FRAME_LENGTH = len(_OPENING + _CLOSING)
# Any closing tag, since each client puts a frame of its own around this one.
_TAG = re.compile(r"<(?=\s*(?:/|lockleaf))", re.IGNORECASE)
_LEAST_TEXT = 80


class Item(NamedTuple):
    id: str
    text: str
    marks: str
    """Its date and whatever else the reader should know. These are never cut."""
    lead: str = ""
    is_session: bool = False

    def line(self, text: str) -> str:
        return defused(printable(f"- {self.lead}{text} [{self.marks}; {self.id}]", one_line=True))


def defused(text: str) -> str:
    return _TAG.sub("&lt;", text)


def framed(body: str) -> str:
    return f"{_OPENING}{defused(body)}{_CLOSING}"


def fitted(items: Sequence[Item], room: int, query: str = "") -> dict[str, str]:
    """The line of each item, by id. Long ones share what the short ones leave; the last may be left out."""
    items = list(items)
    while items and sum(_length(item.line("")) + _LEAST_TEXT for item in items) > room:
        items.pop()
    lines, spare = {}, room - sum(_length(item.line("")) + 1 for item in items)
    for place, item in enumerate(sorted(items, key=lambda item: len(item.text))):
        bare = _length(item.line(""))
        lines[item.id] = _cut(item.text, item.line, bare, spare // (len(items) - place), query)
        spare -= _length(lines[item.id]) - bare
    return {item.id: lines[item.id] for item in items}


def whole_lines(text: str, most_bytes: int) -> str:
    if len(text.encode()) <= most_bytes:
        return text
    start = beginning(text, len(text.encode()[:most_bytes].decode(errors="ignore")))
    return start.rpartition("\n")[0] + "\nThe rest did not fit. Call briefing for it."


def _cut(text: str, line_of: Callable[[str], str], bare: int, share: int, query: str) -> str:
    line, most = line_of(text), share * len(text.encode()) // max(len(text), 1)
    # Escapes lengthen a text, so one cut may not do.
    while _length(line) > bare + share:
        line, most = line_of(passage(text, most, query) if most > 20 else "…"), most * 4 // 5
    return line


def _length(text: str) -> int:
    """As the clients count, in UTF-16."""
    return len(text.encode("utf-16-le")) // 2
