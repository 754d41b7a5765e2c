"""Readable text. A stored value never starts a line of its own, so it can't pass for one of ours."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from textwrap import indent

from vault.model.display import printable


def one_line(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone().strftime("%Y-%m-%d %H:%M %Z")
    if isinstance(value, list):
        return ", ".join(map(one_line, value))
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)
    return printable(text, one_line=True)


def quoted(text: str) -> str:
    return indent(printable(text), "  ")


def fields(values: Mapping[str, object]) -> str:
    """Aligned names and values, less those that are empty."""
    shown = {name: value for name, value in values.items() if value not in (None, "", [], {})}
    width = max(map(_width, shown), default=0) + 2
    return "\n".join(_padded(f"{name}:", width) + one_line(value) for name, value in shown.items())


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [list(headings), *(["-" if value is None else one_line(value) for value in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(_padded, row, widths)).rstrip() for row in cells)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _width(text: str) -> int:
    """In a terminal's cells: two for CJK and emoji, none for a combining mark."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # Commands must start quickly.

    return cell_len(text)
