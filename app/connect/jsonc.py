"""Edits JSON with comments and trailing commas as text, so that everything else stays as it was typed.

Comments and spare commas are blanked in a copy of the same length, which `json` reads for the offsets.
"""

import json
import re
from collections.abc import Sequence
from functools import reduce
from typing import Any

from vault.formats.json_spans import JsonContainer, JsonMember

Keys = Sequence[str | int]

_STRING = r'"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)")
_SPARE_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_COMMA = re.compile(r"\s*,")
_REST_OF_LINE = re.compile(r"[ \t]*[\r\n]")
_INDENT = re.compile(r"[ \t]*")


def parse(text: str) -> Any:
    strict = _strict(text)
    try:
        return json.loads(strict) if strict.strip() else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON at line {error.lineno}, column {error.colno}") from None


def render(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def put(text: str, keys: Keys, value: Any, newline: str) -> str:
    """The parent exists. An index past a list's end appends."""
    if not _blanked(_COMMENT, text).strip():
        separator = newline if text and not text.endswith(("\n", "\r")) else ""
        text += separator + "{}" + newline
    parent = _container(text, keys[:-1])
    is_one_line = not re.search(r"[\r\n]", text[parent.open : parent.close])
    indented = re.search(r'[\r\n]([ \t]+)"', _blanked(_COMMENT, text))
    unit = indented[1] if indented else "  "

    def written(indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", newline + indent)

    if old := parent.by_key.get(keys[-1]):
        indent = None if is_one_line else _indent_at(text, old.start)
        return text[: old.value_start] + written(indent) + text[old.end :]
    label = f"{json.dumps(keys[-1], ensure_ascii=False)}: " if isinstance(keys[-1], str) else ""
    # After any comments, which belong to what was there before.
    spot = len(text[: parent.close].rstrip())
    if not parent.members:
        outer = _indent_at(text, parent.open)
        added = newline + outer + unit + label + written(outer + unit)
        return text[:spot] + added + (newline + outer if is_one_line else "") + text[spot:]
    last = parent.members[-1]
    indent = None if is_one_line else _indent_at(text, last.start)
    added = (" " if indent is None else newline + indent) + label + written(indent)
    if _comma_after(text, last) is not None:
        return text[:spot] + added + "," + text[spot:]
    return text[: last.end] + "," + text[last.end : spot] + added + text[spot:]


def drop(text: str, keys: Keys) -> str:
    parent = _container(text, keys[:-1])
    member = parent.by_key.get(keys[-1])
    if member is None:
        return text
    head, tail = text[: member.start], text[member.end :]
    if (comma := _comma_after(text, member)) is not None:
        tail = text[member.end : comma] + text[comma + 1 :]
    elif len(parent.members) > 1 and (comma := _comma_after(text, parent.members[-2])) is not None:
        head = head[:comma] + head[comma + 1 :]
    if len(head.rstrip()) == parent.open + 1 and tail.lstrip().startswith(("}", "]")):
        return head.rstrip() + tail.lstrip()
    # Joining two lines could put the rest of this one inside a comment.
    if _REST_OF_LINE.match(tail) or not head.rstrip(" \t").endswith(("\n", "\r")):
        head = head.rstrip(" \t").removesuffix("\n").removesuffix("\r")
    return head + tail


def is_blank(text: str, keys: Keys) -> bool:
    """Whether an object or list holds nothing, not even a comment."""
    container = _container(text, keys)
    return not text[container.open + 1 : container.close].strip()


def _container(text: str, keys: Keys) -> JsonContainer:
    return reduce(JsonContainer.child, keys, JsonContainer(_strict(text)))


def _comma_after(text: str, member: JsonMember) -> int | None:
    found = _COMMA.match(_blanked(_COMMENT, text), member.end)
    return found.end() - 1 if found else None


def _strict(text: str) -> str:
    return _blanked(_SPARE_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text)


def _indent_at(text: str, position: int) -> str:
    line_start = max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1
    indent = _INDENT.match(text, line_start)
    return indent[0] if indent else ""
