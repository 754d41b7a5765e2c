"""Bounds the values in a request before it is parsed: 16 MiB of `{},` would take far more in memory."""

import re
from contextvars import ContextVar

from vault import limits
from vault.errors import Limit

_TEXT_OR_MARK = re.compile(rb'"[^"]*"?|([,\[{])')

values_in_text: ContextVar[int | None] = ContextVar("values_in_text", default=None)
"""While a request is parsed: how many values its lists and objects that came as text have held so far."""


def check_bulk(json_text: bytes) -> None:
    _require_few(_count_values(json_text))


def count_unpacked(text: str, *, is_json: bool) -> None:
    so_far = values_in_text.get()
    if so_far is not None:
        so_far += _count_values(text.encode(errors="replace")) if is_json else text.count(",")
        values_in_text.set(so_far)
        _require_few(so_far)


def _count_values(json_text: bytes) -> int:
    """Near the limit it is exact enough. Well below it, marks inside strings count too, which is faster."""
    marks = sum(map(json_text.count, (b",", b"[", b"{")))
    if marks <= limits.REQUEST_VALUES:
        return marks
    count = 0
    for token in _TEXT_OR_MARK.finditer(json_text.replace(b"\\\\", b"").replace(b'\\"', b"")):
        count += token.lastindex or 0
        if count > limits.REQUEST_VALUES:
            break
    return count


def _require_few(count: int) -> None:
    if count > limits.REQUEST_VALUES:
        raise Limit(f"one request may hold {limits.REQUEST_VALUES:,} values at most; send less at a time")
