"""A text as its reader sees it, without Markdown's and HTML's marks, and the way back to its offsets.

Code spans keep their backticks, which the rules read as quotes. HTML's blocks become Markdown's.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

# What word processors, chat tools and CJK keyboards put in the place of plain characters, one for one.
_LOOKALIKES = str.maketrans(
    "\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb\u300c\u300d\u00a0\u2002\u2003\u2009\u202f\u3000"
    "\u2011\u2013\u2014\u2192",
    "''" + '"' * 7 + " " * 6 + "---=",
) | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_LOOKALIKES |= str.maketrans("\uff0c\u3001\u3002", "   ")

_INLINE = "a abbr b big cite del em font i img ins mark s small span strike strong sub sup u wbr"
_BLOCK = "blockquote br caption dd details div dl hr ol p pre table tbody tfoot thead ul"
# What stands for a tag where it opens and where it closes.
_TAGS = {
    **dict.fromkeys(_INLINE.split(), ("", "")),
    **dict.fromkeys(_BLOCK.split(), ("\n", "\n")),
    **dict.fromkeys(("code", "kbd", "q", "samp", "tt", "var"), ("`", "`")),
    **{f"h{depth}": (f"\n{'#' * depth} ", "\n") for depth in range(1, 7)},
    **dict.fromkeys(("dt", "summary"), ("\n", ":\n")),
    **dict.fromkeys(("td", "th"), ("| ", " ")),
    "label": ("", " "),
    "li": ("\n- ", "\n"),
    "tr": ("\n", "|"),
}
_INVISIBLE = "[\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
_MAY_BE_MARKED = re.compile(rf"[*<&\\]|~~|==|``|\][(\[\]]|_(?<![^\W_]_)|{_INVISIBLE}")
# Every repeat is bounded or never given back, so matching takes linear time.
_MARK = re.compile(
    r"(?P<emphasis>\*++|(?<!\w)_++|(?<!_)_++(?!\w)|~~++|==++)"
    rf"|(?P<tag></?(?P<name>(?i:{'|'.join(_TAGS)}))(?P<attributes>\s[^<>]{{0,2000}}+)?/?>)(?P<gap>\s*+)"
    r"|(?P<entity>&#?\w{1,30};)"
    r"|(?P<bracket>(?<![\w\]])!?\[\[?)"
    r"|(?P<link>\](?:\((?P<target>[^()\n]{0,2000}+)\)|\[[\w -]{0,40}\]|\]))"
    rf"|(?P<nothing>{_INVISIBLE}++|\\(?=[_*!#|~])|<!--\s?|-->|(?<!`)`(?=`[^`]))"
    r"|(?P<blank>\n[ \t\r]*+\n)"
)
_BEFORE_EMPHASIS = " \t\r\n([{>|:;*_~"


class _Edit(NamedTuple):
    start: int
    end: int
    replacement: str = ""
    aside: tuple[int, int] | None = None
    """A link's target or a tag's attributes: no part of the sentence, but it may hold a credential."""


class View:
    """A text with some stretches replaced."""

    def __init__(self, source: str, edits: list[_Edit]) -> None:
        self._edits = edits
        self._starts: list[int] = []
        pieces: list[str] = []
        position = length = 0
        for edit in edits:
            length += edit.start - position
            self._starts.append(length)
            length += len(edit.replacement)
            pieces += source[position : edit.start], edit.replacement
            position = edit.end
        self.text = "".join([*pieces, source[position:]])

    def in_source(self, start: int, end: int) -> tuple[int, int]:
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def _source_of(self, offset: int) -> tuple[int, int]:
        index = bisect_right(self._starts, offset) - 1
        if index >= 0:
            edit = self._edits[index]
            past = offset - self._starts[index] - len(edit.replacement)
            if past < 0:
                return edit.start, edit.end
            offset = edit.end + past
        return offset, offset + 1


def with_plain_characters(text: str) -> str:
    return text if text.isascii() else text.translate(_LOOKALIKES)


def views_of(text: str) -> list[View]:
    """The words of the text and then, if it has any, its links' targets and tags' attributes."""
    text = with_plain_characters(text)
    if not _MAY_BE_MARKED.search(text):
        return [View(text, [])]
    edits = sorted(_edits(text), key=lambda edit: edit.start)
    views = [View(text, edits)]
    if asides := [edit.aside for edit in edits if edit.aside]:
        bounds = [0, *(offset for aside in asides for offset in aside), len(text)]
        gaps = zip(bounds[::2], bounds[1::2], strict=True)
        views.append(View(text, [_Edit(start, end, "\n") for start, end in gaps]))
    return views


def _edits(text: str) -> Iterator[_Edit]:
    opened: dict[str, list[_Edit]] = {}
    for match in _MARK.finditer(text):
        start, end = match.span()
        if match["emphasis"]:
            yield from _emphasis(text, start, end, opened.setdefault(text[start], []))
        elif match["tag"]:
            yield _tag(match)
        elif match["entity"]:
            character = with_plain_characters(html.unescape(match[0]))
            yield _Edit(start, end, re.sub(_INVISIBLE, "", character))
        elif match["bracket"]:
            opened.setdefault("[", []).append(_Edit(start, end))
        elif match["link"] and opened.get("["):
            yield opened["["].pop()
            yield _Edit(start, end, aside=match.span("target") if match["target"] else None)
        elif match["nothing"]:
            yield _Edit(start, end)
        elif match["blank"]:
            opened.clear()


def _tag(match: re.Match[str]) -> _Edit:
    name = match["name"].casefold()
    replacement = _TAGS.get(name, ("", ""))[match[0][1] == "/"]
    # A row stays on one line, however its cells are laid out.
    end = match.end() if name in ("td", "th", "tr") else match.end("tag")
    return _Edit(match.start(), end, replacement, match.span("attributes") if match["attributes"] else None)


def _emphasis(text: str, start: int, end: int, opened: list[_Edit]) -> Iterator[_Edit]:
    """Only marks that pair up are markup. Any other may be part of a password."""
    previous, following = text[start - 1 : start] or " ", text[end : end + 1] or " "
    is_bold = text[start:end] == "**"
    closes = not previous.isspace() and (is_bold or not (following.isascii() and following.isalnum()))
    has_closed = False
    while closes and opened and (width := opened[-1].end - opened[-1].start) <= end - start:
        yield opened.pop()
        yield _Edit(end - width, end)
        end, has_closed = end - width, True
    may_open = is_bold or previous in _BEFORE_EMPHASIS or not previous.isascii()
    if may_open and not has_closed and end - start <= 3 and not following.isspace():
        opened.append(_Edit(start, end))
