"""Edits TOML. Whole tables come and go as text: tomlkit would take the next table's comment with them."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import tomlkit

from app.connect.jsonc import Keys

_TABLE_DEPTH = 2
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def parse(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Its own message may quote the file.
        place = re.search(r"at line \d+, column \d+|at end of document", str(error))
        raise ValueError(f"not valid TOML {place[0] if place else ''}".strip()) from None


def render(value: Any) -> str:
    return tomlkit.dumps(value)


def put(text: str, keys: Keys, value: Any, newline: str) -> str:
    """Sets a value, whose parent must exist."""
    if len(keys) <= _TABLE_DEPTH:
        table = value
        for key in reversed(keys):
            table = {key: table}
        separator = "" if not text else newline if text.endswith("\n") else newline * 2
        appended = text + separator + render(table).replace("\n", newline)
        # An inline table can't be extended from outside.
        with suppress(ValueError):
            parse(appended)
            return appended
    item = tomlkit.inline_table() if isinstance(value, dict) else value
    if isinstance(value, dict):
        item.update(value)
    if (end := _end_of_table(text, keys[:-1])) is not None:
        separator = "" if text[:end].endswith("\n") else newline
        line = f"{tomlkit.key(str(keys[-1])).as_string()} = {tomlkit.item(item).as_string()}{newline}"
        inserted = text[:end] + separator + line + text[end:]
        # This fails when the key is there already.
        with suppress(ValueError):
            parse(inserted)
            return inserted
    return _edited(text, keys, lambda parent: parent.__setitem__(keys[-1], item), newline)


def drop(text: str, keys: Keys) -> str:
    kept: list[str] = []
    is_inside = False
    waiting: list[str] = []
    for line in _LINE.findall(text):
        if (header := _header(line)) is not None:
            was_inside, is_inside = is_inside, header[: len(keys)] == list(keys)
            if is_inside and waiting and not waiting[-1].strip():
                waiting.pop()
            if was_inside and is_inside:
                waiting = []
        elif _is_filler(line):
            waiting.append(line)
            continue
        elif is_inside:
            waiting = []
        kept += waiting if is_inside else [*waiting, line]
        waiting = []
    shorter = "".join(kept + waiting)
    if shorter != text:
        return shorter
    return _edited(text, keys, lambda parent: parent.pop(keys[-1]), "\r\n" if "\r\n" in text else "\n")


def is_blank(text: str, keys: Keys) -> bool:
    """Whether a table can be dropped. An empty table of servers that a person wrote stays."""
    return len(keys) > _TABLE_DEPTH


def _end_of_table(text: str, keys: Keys) -> int | None:
    """Before any comments that lead up to the next table."""
    end = None
    for line in _LINE.finditer(text):
        header = _header(line[0])
        if header is not None and end is not None:
            break
        if header == list(keys) or (end is not None and not _is_filler(line[0])):
            end = line.end()
    return end


def _is_filler(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("#")


def _header(line: str) -> list[str] | None:
    if not line.lstrip().startswith("["):
        return None
    try:
        table = tomllib.loads(line)
    except tomllib.TOMLDecodeError:
        return None
    keys: list[str] = []
    while table and isinstance(table, dict):
        ((key, table),) = table.items()
        keys.append(key)
    return keys


def _edited(text: str, keys: Keys, edit: Callable[[Any], object], newline: str) -> str:
    is_all_crlf = newline == "\r\n" and text.count("\n") == text.count("\r\n")
    source = text.replace("\r\n", "\n") if is_all_crlf else text
    parent: Any = tomlkit.parse(source)
    document = parent
    if document.as_string() != source:
        raise ValueError("its tables would be reordered")
    for key in keys[:-1]:
        parent = parent[key]
    edit(parent)
    return str(document.as_string()).replace("\n", newline if is_all_crlf else "\n")
