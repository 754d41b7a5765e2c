"""Two texts side by side, with the words that differ marked by weight as well as by colour."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from textual.content import Content, Span

from vault.model.display import printable
from widgets.detail_pane import Part, lines_of

_WORD = re.compile(r"\w+(?:[./:-]\w+)*|\S")
_MOST_WORDS = 400
"""Comparing takes quadratic time, and runs on every move."""
_LEAD = 60
_LONGEST_LINE = 400
_GAP = Content.styled(" │ ", "$outline")
_AGAINST = Content.styled(" ≠ ", "$warning")
_STYLES = ("bold underline $error", "bold underline $success")


def differing(older: str, newer: str) -> tuple[Content, Content]:
    texts = printable(older), printable(newer)
    words = [list(_WORD.finditer(text)) for text in texts]
    ours, theirs = ([word[0].casefold() for word in some] for some in words)
    same = next((n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), 0)
    matcher = SequenceMatcher(None, ours[same:][:_MOST_WORDS], theirs[same:][:_MOST_WORDS], autojunk=False)
    spans: tuple[list[Span], list[Span]] = [], []
    for change, *ends in matcher.get_opcodes():
        for side, (start, end) in enumerate((ends[:2], ends[2:])):
            if change != "equal" and start < end:
                first, last = words[side][same + start], words[side][same + end - 1]
                spans[side].append(Span(first.start(), last.end(), _STYLES[side]))
    return Content(texts[0], spans[0]), Content(texts[1], spans[1])


def from_first_difference(text: Content) -> Content:
    """Without a long shared beginning, which would fill a small pane."""
    start = text.plain.rfind(" ", 0, max(text.spans[0].start - _LEAD, 0)) if text.spans else -1
    return Content.styled("…", "$muted") + text[start:] if start > _LEAD else text


def on_one_line(newer: str, older: str, width: int) -> Content:
    """The newer, then the older from where they part, since one fact may conflict with several."""
    ours, theirs = (printable(text[:_LONGEST_LINE]).split() for text in (newer, older))
    same = next((n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), 0)
    left, right = (
        Content(" ".join(ours)),
        Content.styled("…" * bool(same) + " ".join(theirs[same:]), "$muted"),
    )
    room = max(width - _AGAINST.cell_length, 2)
    left = left.truncate(room - min(room // 4, right.cell_length), ellipsis=True)
    return left + _AGAINST + right.truncate(room - left.cell_length, ellipsis=True)


def side_by_side(left: Sequence[Part], right: Sequence[Part]) -> Part:
    def lines(width: int) -> Iterator[Content]:
        half = (width - _GAP.cell_length) // 2
        for one, other in zip_longest(lines_of(left, half), lines_of(right, half), fillvalue=Content()):
            yield one.truncate(half, pad=True) + _GAP + other

    return lines
