"""A memory on one line: the fact itself, after a short reminder of its title or heading."""

import re

from textual.content import Content

from widgets.markdown import inline
from widgets.text import line

_LONGEST_OPENING = 2000
_READ = 600
_LONGEST_HEADING = 20
_OPENING_END = re.compile(r"(?: > .*?)??(?::|(?<=[.!?]))\s")
_TABLE_HEAD = re.compile(r"^.*\|.*\n[ |:]*-[-| :]*\n(?=.)", re.MULTILINE)
_BLOCK_MARK = re.compile(r"^[ \t]*(?:(?:```|~~~)\w*$|#{1,6} |[-*+] |> )", re.MULTILINE)
_TABLE_ROW = re.compile(r"^[ \t]*\|(.*)\|[ \t]*$", re.MULTILINE)


def headed(title: str | None, text: str) -> tuple[str, str]:
    """A memory's heading and the rest. An imported fact opens with its headings, as in `Git > Never: `."""
    first = text[:_LONGEST_OPENING].partition("\n")[0] + "\n"
    for heading in reversed(title.split(" > ") if title else []):
        for found in re.finditer(rf"(?:^|(?<= > )|(?<=\] )){re.escape(heading)}", first):
            if (end := _OPENING_END.match(first, found.end())) and text[end.end() :].strip():
                return end.string[: end.end()].rstrip(": \n"), text[end.end() :]
    return "" if title is None or title == text else title, text


def gist(title: str | None, text: str, width: int) -> Content:
    heading, rest = headed(title, text)
    rest = _TABLE_HEAD.sub("", rest[:_READ])
    rest = _TABLE_ROW.sub(lambda row: row[1].replace(" | ", ": ", 1).replace(" | ", ", ") + "·", rest)
    fact = inline(" ".join(_BLOCK_MARK.sub("", rest).split()).removesuffix("·")[: 2 * width] or text[:width])
    if not heading:
        return fact
    # The nearest heading stays: under "Never", a fact means its opposite.
    nearest = line(heading.rpartition(" > ")[2], "$muted")
    return nearest.truncate(min(_LONGEST_HEADING, width // 3), ellipsis=True) + line(": ", "$muted") + fact
