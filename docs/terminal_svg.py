"""Draws the app's screen as an SVG that needs no web font: GitHub loads none, so each cell is placed."""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from textual.app import App

_WIDE, _HIGH, _MARGIN = 9, 19, 10
_FONT = 'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15"'
# Lines and blocks are drawn as shapes, since a font's own leave gaps between rows.
_ARMS = {
    "─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ur", "┘": "ul", "├": "udr", "┤": "udl", "┬": "lrd",
    "┴": "lru", "┼": "lrud",
}  # fmt: skip
_ENDS = {"l": "h-4.5", "r": "h4.5", "u": "v-9.5", "d": "v9.5"}
_CURVES = {"╭": (4.5, 9.5), "╮": (-4.5, 9.5), "╰": (4.5, -9.5), "╯": (-4.5, -9.5)}
_BLOCKS = {
    **{glyph: (0, 1 - n / 8, 1, n / 8) for n, glyph in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{glyph: (0, 0, n / 8, 1) for n, glyph in enumerate("▏▎▍▌▋▊▉", 1)},
    "▀": (0, 0, 1, 0.5), "▔": (0, 0, 1, 0.125), "▐": (0.5, 0, 0.5, 1), "▕": (0.875, 0, 0.125, 1),
    "━": (0, 0.42, 1, 0.16), "╸": (0, 0.42, 0.5, 0.16), "╺": (0.5, 0.42, 0.5, 0.16), "┃": (0.33, 0, 0.34, 1),
}  # fmt: skip
_DRAWN = {*_ARMS, *_CURVES, *_BLOCKS}


def terminal_svg(app: App[Any], title: str) -> str:
    console = Console(width=app.size.width, height=app.size.height, color_system="truecolor")
    screen = app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    assert screen
    paper = app.screen_stack[0].styles.background.hex6
    backs, marks = [], list[str]()
    for row, line in enumerate(Segment.split_lines(s for s in console.render(screen) if not s.control)):
        x, y = 0, row * _HIGH
        for text, style, _ in Segment.simplify(Segment(s.text, _plain(s.style)) for s in line):
            assert style is not None
            ink, back = (c.get_truecolor().hex if c else paper for c in (style.color, style.bgcolor))
            ink, back = (back, ink) if style.reverse else (ink, back)
            if back != paper.lower():
                backs.append(_box(x, y, cell_len(text) * _WIDE, _HIGH, back))
            marks.extend(_marks(text, x, y, ink, style))
            x += cell_len(text) * _WIDE
    width, height = app.size.width * _WIDE + 2 * _MARGIN, app.size.height * _HIGH + 2 * _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" {_FONT}><title>{escape(title)}</title>',
            f'<rect width="{width}" height="{height}" rx="8" fill="{paper}"/>',
            f'<g transform="translate({_MARGIN} {_MARGIN})"><g shape-rendering="crispEdges">',
            *backs,
            "</g>",
            *marks,
            "</g></svg>\n",
        ]
    )


def _plain(style: Style | None) -> Style:
    return (style or Style()).clear_meta_and_links()


def _box(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}"/>'


def _marks(text: str, x: int, y: int, ink: str, style: Style) -> Iterator[str]:
    looks = {
        'font-weight="bold"': style.bold,
        'font-style="italic"': style.italic,
        'opacity=".65"': style.dim,
    }
    look = "".join(f" {name}" for name, is_on in looks.items() if is_on)
    # Only a run of ASCII is as wide in every font, so any other glyph is placed by itself.
    for kind, glyphs in groupby(text, lambda glyph: "word" if "!" <= glyph <= "~" else glyph):
        run = "".join(glyphs)
        width = cell_len(run) * _WIDE
        if kind == "word":
            yield f'<text x="{x}" y="{y + 14}" textLength="{width}" fill="{ink}"{look}>{escape(run)}</text>'
        elif kind == "─":
            yield f'<path d="M{x} {y + 9.5}h{width}" stroke="{ink}"/>'
        elif kind in _BLOCKS and _BLOCKS[kind][2] == 1:
            yield _box(x, y + _BLOCKS[kind][1] * _HIGH, width, _BLOCKS[kind][3] * _HIGH, ink)
        elif kind != " " and width:
            for left in range(x, x + width, width // len(run)):
                letter = f'<text x="{left}" y="{y + 14}" fill="{ink}"{look}>{escape(kind)}</text>'
                yield _shape(kind, left, y, ink) if kind in _DRAWN else letter
        if style.underline or style.strike:
            yield _box(x, y + (17 if style.underline else 9), width, 1, ink)
        x += width


def _shape(glyph: str, x: int, y: int, ink: str) -> str:
    if glyph in _BLOCKS:
        left, top, width, height = _BLOCKS[glyph]
        return _box(x + left * _WIDE, y + top * _HIGH, width * _WIDE, height * _HIGH, ink)
    middle, centre = x + 4.5, y + 9.5
    if glyph in _CURVES:
        across, down = _CURVES[glyph]
        path = f"M{middle + across} {centre}Q{middle} {centre} {middle} {centre + down / 2}v{down / 2}"
    else:
        path = "".join(f"M{middle} {centre}{_ENDS[arm]}" for arm in _ARMS[glyph])
    return f'<path d="{path}" fill="none" stroke="{ink}"/>'
