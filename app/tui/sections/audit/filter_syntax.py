"""A filter as it is typed: words, and terms such as `agent:coder` or `since:2h`."""

import shlex
from datetime import datetime
from typing import Any

from vault.model.times import parse_duration
from vault.operations.audit import AuditRequest

_FIELDS = {name: name for name in ("event", "by", "memory", "since", "until")}
_FIELDS |= {"agent": "by", "who": "by", "what": "event", "type": "event"}


def read_filter(text: str, now: datetime) -> AuditRequest:
    """Raises `Invalid`, naming the term at fault."""
    fields: dict[str, Any] = {}
    for word in _words(text):
        name, colon, value = word.partition(":")
        field = _FIELDS.get(name.lower()) if colon else None
        if field is None:
            fields.setdefault("containing", []).append(word)
        elif field == "event":
            fields.setdefault(field, []).extend(
                "_".join(part.split()) for part in value.lower().split(",") if part.strip()
            )
        elif value:
            fields[field] = _moment(value, now) if field in ("since", "until") else value
    return AuditRequest.parse(fields)


def _words(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError:  # A quote that is still open.
        words = text.replace('"', " ").split()
    return [word for word in words if word.strip()]


def _moment(value: str, now: datetime) -> datetime | str:
    try:
        return now - parse_duration(value)
    except ValueError:
        return value
