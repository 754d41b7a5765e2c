"""A memory's countdown: its row, and what will happen to it in words."""

from collections.abc import Mapping
from datetime import datetime

from textual.content import Content

from vault.clock import Clock
from vault.model.views import Retained, RetentionState
from vault.model.vocabulary import Fate
from widgets.line_table import Column
from widgets.memories.gist import gist
from widgets.memories.rows import level_badge
from widgets.retention.countdown import CLOCK_WIDTH, bar, clock
from widgets.text import dotted, line, place_name
from widgets.times import relative

_FATES = {
    Fate.DORMANT: "Goes dormant {when}: still found, at a lower rank. Use restarts the countdown.",
    Fate.ARCHIVED: "Is archived {when}: withheld from agents until you restore it.",
    Fate.DELETED: "Is deleted {when}, with its history.",
}
_STATES = {
    "forgotten": "Was forgotten, and is deleted {when}. Press r to bring it back.",
    "due": "Ended {when}. It is deleted once its warning has stood; e saves it.",
    "dormant": "Went dormant {when}. Agents still find it, and use revives it.",
    "archived": "Was archived {when}. Press r to give it back to agents.",
}


def first_end(memory: Retained) -> datetime | None:
    """When a memory ends: by its own countdown, or its run graph's if that is sooner."""
    return memory.graph_ends_at if _goes_with_graph(memory) else memory.expires_at


def countdown_columns(now: Clock) -> list[Column[Retained]]:
    return [
        Column("Time left", lambda m, _: _time_left(m, now()), CLOCK_WIDTH, right=True),
        Column("", lambda m, width: _bar(m, now(), width), 6, share=1),
        Column("Then", lambda m, _: _then(m), 10),
        Column("Level", lambda m, _: _level(m), 11, needs=90),
        Column("Memory", _text, 12, share=8),
        Column("Where", lambda m, width: _place(m, width), 16, needs=105),
    ]


def archive_columns(now: Clock) -> list[Column[Retained]]:
    return [
        Column("Archived", lambda m, _: line(relative(m.expires_at or m.started_at, now()), "$muted"), 14),
        Column("Level", lambda m, _: _level(m), 11),
        Column("Memory", _text, share=1),
        Column("Where", lambda m, width: _place(m, width), 24, needs=90),
    ]


def state_counts(counts: Mapping[RetentionState, int], width: int) -> Content:
    """The count in each state. If they don't fit, `active` goes: the list's total nearly says that."""
    parts = {state: Content(f"{count:,} {state}") for state, count in counts.items() if count}
    if dotted(*parts.values()).cell_length > width:
        parts.pop("active", None)
    return dotted(*parts.values()).truncate(max(width, 1), ellipsis=True)


def described(memory: Retained, now: datetime) -> Content:
    facts = dotted(
        _level(memory), _place(memory), line(f"countdown began {relative(memory.started_at, now)}", "$muted")
    )
    return Content("\n").join([Content(_outlook(memory, now)), facts, line(memory.text, "bold")])


def _outlook(memory: Retained, now: datetime) -> str:
    end = first_end(memory)
    if end is None or (memory.fate is None and not _goes_with_graph(memory)):
        return "Pinned: it has no end. Press p to unpin it." if memory.pinned else "It has no countdown."
    when = relative(end, now)
    if _goes_with_graph(memory):
        return f"Its run graph ends {when}, and takes it along. Extending it keeps the graph."
    if memory.state != "active":
        return _STATES[memory.state].format(when=when)
    if end == memory.ttl_at:
        return f"Is deleted {when}, when the ttl that its writer gave runs out."
    return _FATES[memory.fate or Fate.DORMANT].format(when=when)


def _goes_with_graph(memory: Retained) -> bool:
    end = memory.graph_ends_at
    return end is not None and (memory.expires_at is None or end < memory.expires_at)


def _time_left(memory: Retained, now: datetime) -> Content:
    end = first_end(memory)
    if memory.state in ("dormant", "archived"):
        return Content.styled(memory.state, "$muted")
    if end is None:
        return Content.styled("pinned", "$verified") if memory.pinned else Content.styled("no end", "$muted")
    if end <= now:
        return Content.styled("! due", "bold $expiring")
    if memory.warned:
        return Content.styled("! ", "bold $expiring") + clock(end, now, "$expiring")
    return clock(end, now)


def _bar(memory: Retained, now: datetime, width: int) -> Content:
    end = first_end(memory)
    if end is None:
        return Content()
    return bar(end, now, width, "$expiring" if memory.warned else "$primary")


def _then(memory: Retained) -> Content:
    if memory.state in ("dormant", "archived"):
        return Content()
    if _goes_with_graph(memory):
        return Content.styled("graph ends", "$warning")
    if memory.fate is Fate.DELETED:
        return Content.styled("deleted", "$error")
    return Content.styled(memory.fate or "", "$muted" if memory.fate is Fate.DORMANT else "")


def _level(memory: Retained) -> Content:
    return level_badge(memory.level) or Content.styled(memory.level.value, "$muted")


def _text(memory: Retained, width: int) -> Content:
    forgotten = Content.styled("forgotten: " if memory.state == "forgotten" else "", "$muted")
    return forgotten + (line(memory.text) if memory.sealed else gist(memory.title, memory.text, width))


def _place(memory: Retained, width: int | None = None) -> Content:
    """Where both don't fit, the graph or context says more than the project."""
    place = place_name(memory.place)
    return line(place.split("/", 1)[-1] if width and len(place) > width else place, "$muted")
