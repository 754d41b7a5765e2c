"""Someone else's Markdown, as lines to read. Nothing in it is followed, fetched, obeyed or hidden."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from textual.content import Content, Span

from vault.model.display import printable
from widgets.detail_pane import Part, hanging, lines_of, rule

LONGEST = 20_000
"""Characters that are read as Markdown. What follows them is shown as it is."""

# HTML, images and link definitions stay as they were typed: each could hide words from the reader.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable(["reference", "image", "entity", "autolink", "lheading", "text_join"])
_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}
_CODE = "$primary"
_ESCAPED = frozenset("*_`[]#|<>")
_CELL_WALL = re.compile(r"(?<!\\)\|")
_GAP = Content("  ")
_NARROWEST_COLUMN = 8
_WRAPPED_AT = 55
"""A line this long was broken by an editor, and a shorter one on purpose."""


def markdown(text: str, matched: str = "") -> Part:
    """The text for a `DetailPane`. What the regular expression `matched` finds in it stands out."""

    def lines(width: int) -> Iterator[Content]:
        cut = len(text) if len(text) <= LONGEST else text.rfind("\n", 0, LONGEST) + 1
        tokens = _PARSER.parse(source := printable(text[:cut]))
        if _loses_words(tokens, source.split("\n")):
            tokens, cut = [], 0
        blocks = SyntaxTreeNode(tokens).children
        rest = (
            Content(printable(each[start : start + LONGEST]))
            for each in (text[cut:].split("\n") if cut < len(text) else ())
            for start in range(0, len(each) or 1, LONGEST)
        )
        for part in (_parts(blocks), rest):
            for each in lines_of(part, width):
                yield each.highlight_regex(matched, style="bold underline $primary") if matched else each

    return lines


def inline(text: str) -> Content:
    """A short text on one line, with its code and emphasis but no blocks."""
    return _inline(_PARSER.parseInline(printable(text, one_line=True))[0].children or [])


def _loses_words(tokens: list[Token], lines: list[str]) -> bool:
    """The parser drops what is nested too deep, and the cells for which a table has no column."""
    cells = columns = 0
    for before, token in pairwise(tokens):
        if token.type == "tr_open" and token.map:
            row = lines[token.map[0]].lstrip("> ").strip()
            cells = len(_CELL_WALL.split(row.removeprefix("|").removesuffix("|")))
            columns = cells if before.type == "thead_open" else columns
        if cells > columns or token.level >= _PARSER.options["maxNesting"] - 1:
            return True
    return False


def _parts(blocks: Sequence[SyntaxTreeNode], *, spaced: bool = True) -> Iterator[Part]:
    for number, block in enumerate(blocks):
        if number and spaced:
            yield Content()
        match block.type:
            case "paragraph":
                yield _words(block)
            case "heading":
                yield _words(block).stylize("bold")
            case "bullet_list" | "ordered_list":
                for item in block.children:
                    bullet = Content.styled(f"{item.info}. " if item.info else "• ", "$muted")
                    yield partial(hanging, bullet, list(_parts(item.children, spaced=False)) or [Content()])
            case "blockquote":
                bar = Content.styled("▎ ", "$muted")
                yield partial(hanging, bar, list(_parts(block.children)), rest=bar)
            case "table":
                rows = [
                    [_words(cell) for cell in row.children]
                    for group in block.children
                    for row in group.children
                ]
                yield partial(_table, rows)
            case "hr":
                yield rule
            case _:
                bar = Content.styled("│ ", "$outline")
                code = [Content.styled(block.info, "$muted")] if block.info else []
                code.append(Content.styled(block.content.removesuffix("\n"), _CODE))
                yield partial(hanging, bar, code, rest=bar)


def _words(block: SyntaxTreeNode) -> Content:
    token = block.children[0].token if block.children else None
    return _inline(token.children or []) if token else Content()


def _inline(tokens: Iterable[Token]) -> Content:
    text, spans, line_start = "", [], 0
    opened: list[tuple[int, Token] | None] = []
    for token in tokens:
        kind = token.type.rpartition("_")[0]
        if token.nesting == 1:
            # As in __init__.py and src/*/tests/*.py, which are names and not emphasis.
            is_literal = "_" in token.markup or (kind != "link" and text[-1:] not in " \n([\"'")
            opened.append(None if is_literal else (len(text), token))
            text += token.markup if is_literal else ""
        elif token.nesting == -1:
            if (opening := opened.pop()) is None:
                text += token.markup
                continue
            spans.append(Span(opening[0], len(text), _STYLES[kind]))
            if target := " ".join(str(value) for value in opening[1].attrs.values()):
                spans.append(Span(len(text), len(text := f"{text} ({printable(target, True)})"), "$muted"))
        elif token.type == "code_inline":
            spans.append(Span(len(text), len(text := text + token.content), _CODE))
        elif token.type == "text_special":
            text += token.content if token.content in _ESCAPED else token.markup
        elif token.type.endswith("break"):
            is_wrapped = token.type == "softbreak" and len(text) - line_start >= _WRAPPED_AT
            text += " " if is_wrapped else "\n"
            line_start = len(text)
        else:
            text += token.content
    return Content(text, spans)


def _table(rows: list[list[Content]], width: int) -> Iterator[Content]:
    head, *body = rows
    widths = [max(1, *(cell.cell_length for cell in column)) for column in zip(*rows, strict=True)]
    room = width - len(_GAP) * (len(head) - 1)
    if sum(min(each, _NARROWEST_COLUMN) for each in widths) > room:
        # Too many columns for the pane: each row becomes a record.
        for number, row in enumerate(body or [[Content()] * len(head)]):
            cells = (title.stylize("$muted") + ": " + cell for title, cell in zip(head, row, strict=True))
            yield from lines_of([Content(), *cells] if number else cells, width)
        return
    widest = next(most for most in range(width, 0, -1) if sum(min(each, most) for each in widths) <= room)
    widths = [min(each, widest) for each in widths]
    yield from _row([cell.stylize("bold") for cell in head], widths)
    yield _GAP.join(rule(each)[0] for each in widths)
    for row in body:
        yield from _row(row, widths)


def _row(cells: list[Content], widths: list[int]) -> Iterator[Content]:
    columns = [list(lines_of([cell], width)) for cell, width in zip(cells, widths, strict=True)]
    for y in range(max(map(len, columns))):
        yield _GAP.join(
            (column[y] if y < len(column) else Content()).truncate(width, pad=True)
            for column, width in zip(columns, widths, strict=True)
        )
