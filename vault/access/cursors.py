"""Cursors: where a paged reply stopped, as the text that its caller passes back."""

import math

from vault.errors import Invalid

_LARGEST = 10**15


def cursor_at(*place: float, kind: str = "") -> str:
    """The cursor for a position. `kind` tells apart the cursors that one argument takes."""
    return ":".join([*filter(None, [kind]), *map(repr, place)])


def place_in(cursor: str, count: int, kind: str = "") -> list[float]:
    """The `count` numbers that `cursor_at` was given."""
    prefix, cursor = f"{kind}:" if kind else "", cursor.strip()
    try:
        place = [float(part) for part in cursor.removeprefix(prefix).split(":")]
    except ValueError:
        raise bad_cursor() from None
    if not cursor.startswith(prefix) or len(place) != count or not all(map(math.isfinite, place)):
        raise bad_cursor()
    return place


def offset_in(cursor: str | None, kind: str = "") -> int:
    """The one whole number of a cursor; 0 without one."""
    (offset,) = [0.0] if cursor is None else place_in(cursor, 1, kind)
    if not offset.is_integer() or not 0 <= offset < _LARGEST:
        raise bad_cursor()
    return int(offset)


def bad_cursor() -> Invalid:
    return Invalid(
        "cursor: is not from this list, or is out of date; "
        "pass a reply's next_cursor with the same arguments, or start again without it"
    )
