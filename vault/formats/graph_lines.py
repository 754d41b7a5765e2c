"""The JSON Lines of `@modelcontextprotocol/server-memory` and `mcp-knowledge-graph`.

Whatever can't be read becomes a `Problem` that quotes nothing, and reading goes on.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from vault.formats.entries import checked
from vault.operations.importing import EntityEntry, Entry, ObservationEntry, Problem, RelationEntry

AIM_FOLDER = ".aim"

_MARKER = "_aim"
# Each repair reads the line again, so a hopeless line must not take for ever.
_MOST_REPAIRS_IN_A_LINE = 100
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN_RECORDS = re.compile(r"[\s\ufeff]*")
# Quotes are escaped inside a string, so this never matches in one.
_RECORD_START = re.compile(r'\{\s*"type"')
_CONTEXT_FILE = re.compile(r"memory-(?!\.+jsonl$)([A-Za-z0-9_.-]{1,100})\.jsonl", re.IGNORECASE)
_FIELDS_IN_FILE = {
    "entity_type": "entityType",
    "relation_type": "relationType",
    "source": "from",
    "target": "to",
}


def recognises(lines: Iterable[str]) -> bool:
    return any(_type(record) in (_MARKER, "entity", "relation") for _, record in _records(lines))


def misfit(lines: Iterable[str]) -> str | None:
    """Why JSON Lines that `recognises` refuses can't be read. None for a text of another kind."""
    records = [record for _, record in islice(_records(lines), 2)]
    for key in records[0] if records and records[0] else ():
        if re.fullmatch(r"[_@$]type|Type|TYPE|kind", key):
            return f'has "{key}" where each line needs "type", as "entity" or "relation"; rename that key'
    if len(records) > 1 and all(records):
        return 'is JSON Lines in which no line has a "type" of "entity" or "relation"; check the path'
    return None


def context_of(path: Path, lines: Iterable[str]) -> str | None:
    """Only `mcp-knowledge-graph`, known by its marker or its folder, puts a context in the name."""
    found = _CONTEXT_FILE.fullmatch(path.name)
    first = next((record for _, record in _records(lines) if record is not None), None)
    return (
        found[1] if found and (_type(first) == _MARKER or path.resolve().parent.name == AIM_FOLDER) else None
    )


def read(lines: Iterable[str]) -> Iterator[Entry | Problem]:
    for line, record in _records(lines):
        if record is None:
            yield Problem(line=line, message="is not a whole JSON object; repair it and import again")
        elif _type(record) == "entity":
            yield from _entity(line, record)
        elif _type(record) == "relation":
            ends = {"source": record.get("from"), "target": record.get("to")}
            yield _entry(RelationEntry, line, relation_type=record.get("relationType"), **ends)
        elif _type(record) != _MARKER:
            yield Problem(line=line, message='type: must be "entity" or "relation"')


def _records(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """None stands for damage. Racing writers leave several records on a line, some of them cut short."""
    for number, text in enumerate(lines, 1):
        at = repairs = 0
        while (gap := _BETWEEN_RECORDS.match(text, at)) and (start := gap.end()) < len(text):
            try:
                value, at = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError):
                value = None
            if not isinstance(value, dict):
                repairs += 1
                following = repairs < _MOST_REPAIRS_IN_A_LINE and _RECORD_START.search(text, start + 1)
                value, at = None, following.start() if following else len(text)
            yield number, value


def _type(record: dict[str, Any] | None) -> str | None:
    kind = record.get("type") if record else None
    return kind.strip().lower() if isinstance(kind, str) else None


def _entity(line: int, record: dict[str, Any]) -> Iterator[Entry | Problem]:
    name, kind = record.get("name"), record.get("entityType")
    untyped = _entry(EntityEntry, line, name=name)
    if isinstance(untyped, Problem):
        yield untyped
        return
    entity = untyped if _is_blank(kind) else _entry(EntityEntry, line, name=name, entity_type=kind)
    yield entity
    if isinstance(entity, Problem):
        yield untyped
    observations = record.get("observations")
    for text in observations if isinstance(observations, list) else [observations]:
        if not _is_blank(text):
            yield _entry(ObservationEntry, line, name=name, observation=text)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _entry(model: type[Entry], line: int, **fields: object) -> Entry | Problem:
    entry = checked(model, line, fields)
    if isinstance(entry, Problem):
        entry.message = re.sub(r"\w+(?=:)", lambda name: _FIELDS_IN_FILE.get(name[0], name[0]), entry.message)
    return entry
