"""Cuts Markdown into bullets and paragraphs, each with the headings above it.

The parser only says where a block starts. A block runs to the next one, so no line is lost.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent
from typing import NamedTuple

from markdown_it import MarkdownIt

_CODE = ("fence", "code_block")
_BULLET = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)")
# Text that was pasted from a web page has a no-break space here.
_PASTED_MARKER = re.compile(r"^[ \xa0]*(?:[-*+]|\d{1,9}[.)]|#{1,6})\xa0")
_LONGEST_HEADING = 300
_LONGEST_LEAD_IN = 1000
_DEEPEST = 60


class Heading(NamedTuple):
    line: int
    depth: int
    text: str


@dataclass(frozen=True)
class Block:
    line: int
    text: str
    headings: tuple[Heading, ...]
    marker: str = ""
    """A bullet's, with `1.` for any number."""
    lead_in: str | None = None
    after_rule: bool = False

    @property
    def path(self) -> str:
        return " > ".join(heading.text for heading in self.headings)


class _Start(NamedTuple):
    row: int
    kind: str
    heading: Heading | None = None


def blocks_of(lines: list[str]) -> Iterator[Block]:
    """The text's blocks. A heading with nothing under it is one too."""
    lines = [_PASTED_MARKER.sub(lambda marker: marker[0].replace("\xa0", " "), line) for line in lines]
    above: tuple[Heading, ...] = ()
    bare: Heading | None = None
    lead_in: str | None = None
    starts = [_Start(0, "start"), *_starts(lines), _Start(len(lines), "end")]
    for before, start, following in zip(starts, starts[1:], starts[2:], strict=False):
        if heading := start.heading:
            if bare and heading.depth <= bare.depth:
                yield Block(bare.line, bare.text, above[:-1])
            above, bare = (*(h for h in above if h.depth < heading.depth), heading), heading
            lead_in = None
        elif start.kind != "hr":
            is_bullet = start.kind == "list_item_open"
            text = _text(lines[start.row : following.row], is_bullet)
            if text.strip():
                blank_lines = len(text) - len(text.lstrip("\n"))
                text, bare = text.lstrip("\n"), None
                marker = re.sub(r"\d", "1.", lines[start.row].lstrip()[:1]) if is_bullet else ""
                yield Block(start.row + 1 + blank_lines, text, above, marker, lead_in, before.kind == "hr")
                lead_in = _lead_in_after(text, is_bullet, lead_in)
    if bare:
        yield Block(bare.line, bare.text, above[:-1])


def _lead_in_after(text: str, is_bullet: bool, earlier: str | None) -> str | None:
    """A paragraph's last line leads into the next block or a whole list, and a bullet's only with a colon."""
    last = text.rpartition("\n")[2]
    if is_bullet and not last.rstrip("*_").endswith((":", "\uff1a")):
        return earlier
    return last if len(last) <= _LONGEST_LEAD_IN else None


def _starts(lines: list[str]) -> list[_Start]:
    parser = MarkdownIt("commonmark").disable(["inline", "text_join", "reference", "blockquote"])
    # Past its nesting limit the parser skips the rest, which then stays with the block that is so deep.
    parser.options["maxNesting"] = _DEEPEST
    tokens = parser.parse("\n".join(lines))
    starts: list[_Start] = []
    for number, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map is None or not (is_item or token.level == 0) or token.type.endswith("list_open"):
            continue
        index = token.map[0]
        if token.type == "heading_open":
            text = " ".join(tokens[number + 1].content.split())
            is_usable = 0 < len(text) <= _LONGEST_HEADING
            heading = Heading(index + 1, int(token.tag[1]), text) if is_usable else None
            starts.append(_Start(index, token.type if text else "hr", heading))
        elif token.type not in _CODE or not starts or starts[-1].heading or starts[-1].kind == "hr":
            starts.append(_Start(index, token.type))
    return starts


def _text(lines: list[str], is_bullet: bool) -> str:
    marker = _BULLET.match(lines[0]) if is_bullet else None
    if marker is None:
        return dedent("\n".join(lines)).rstrip()
    width = marker.end()
    rest = (line[min(width, len(line) - len(line.lstrip(" "))) :] for line in lines[1:])
    return "\n".join([lines[0][width:], *rest]).rstrip()
