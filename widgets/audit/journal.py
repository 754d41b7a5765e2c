"""An audit entry or an event: its row, and all of it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from textual.content import Content

from widgets.line_table import Column
from widgets.text import dotted, line

_ROOM_FOR_BOTH = 45
_IDS = frozenset({"approval", "into", "connection", "edge", "source", "target"})
# The first whose word is in an entry's name gives its mark and colour.
_LOOKS = (
    (("denied", "rejected", "failed", "purged", "deleted", "dropped", "revoked"), "✗", "$error"),
    (("disclosed", "opened", "exported", "use_started", "used"), "◆", "$secret"),
    (("approved", "granted"), "✓", "$verified"),
    (("requested", "warn", "expired", "lapsed"), "●", "$pending"),
    (("policy", "reclassified", "redacted"), "▲", "$sensitive"),
)


@dataclass(frozen=True)
class JournalEntry:
    number: int
    at: datetime
    name: str
    agent: str | None
    memory: str | None
    place: str | None
    details: Mapping[str, Any]
    title: str | None = None
    """What its memory is called now."""


def described(entry: JournalEntry) -> Content:
    when = f"{entry.at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    about = {"at": when, "by": entry.agent, "in": entry.place, "memory": entry.memory}
    lines = [
        dotted(line(f"{entry.number:,}", "$muted") + " " + _what(entry), line(entry.title or "", "bold")),
        _pairs({"reason": None, **entry.details}),
        _pairs(about, "$muted"),
    ]
    return Content("\n").join(part for part in lines if part)


def _pairs(values: Mapping[str, Any], style: str = "") -> Content:
    """In one style, since every change of style makes a line slower to draw."""
    pairs = (
        line(f"{key.replace('_', ' ')} {_spelled(value)}").plain
        for key, value in values.items()
        if value not in (None, "", [], {})
    )
    return Content.styled(" · ".join(pairs), style)


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spelled, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _what(entry: JournalEntry) -> Content:
    name = entry.name.lower()
    mark, style = next((look[1:] for look in _LOOKS if any(word in name for word in look[0])), ("·", ""))
    return line(f"{mark} {name.replace('_', ' ')}", style)


def _gist(entry: JournalEntry, width: int) -> Content:
    details = {"reason": None} | {key: value for key, value in entry.details.items() if key not in _IDS}
    room = width * 2 // 3 if width >= _ROOM_FOR_BOTH else width + 1
    title = line(entry.title or "").truncate(room, ellipsis=True)
    return dotted(title, _pairs({**details, "in": entry.place}, "$muted"))


COLUMNS: list[Column[JournalEntry]] = [
    Column("When (UTC)", lambda e, _: Content.styled(f"{e.at.astimezone(UTC):%b %d %H:%M:%S}", "$muted"), 15),
    Column("  What", lambda e, _: _what(e), 15, share=1),
    Column("Who", lambda e, _: line(e.agent or "", "$agent"), 11, share=1),
    Column("Details", _gist, 16, share=8),
]
