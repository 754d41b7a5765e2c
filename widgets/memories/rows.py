"""One memory on one line. A level is spelled out, never told by colour alone."""

from datetime import datetime

from textual.content import Content

from vault.clock import Clock
from vault.model.views import Link, Memory
from vault.model.vocabulary import Level, Mode
from widgets.line_table import Column
from widgets.memories.gist import gist
from widgets.text import dotted, line, place_name
from widgets.times import age

MODES = {
    Mode.KEYWORD: "words",
    Mode.SEMANTIC: "meaning",
    Mode.GRAPH: "links",
    Mode.PATTERN: "pattern",
    Mode.COMMUNITY: "community",
}
_PICKER_WIDTH = 64
_BADGES = {Level.SECRET: ("◆ secret", "$secret"), Level.SENSITIVE: ("▲ sensitive", "$sensitive")}


def level_badge(level: Level) -> Content | None:
    return Content.styled(*_BADGES[level]) if level in _BADGES else None


def store_name(memory: Memory) -> str:
    return place_name(f"{memory.project or memory.location.value}/{memory.context}")


def memory_columns(clock: Clock) -> list[Column[Memory]]:
    return [
        Column("Memory", _result_cell, share=1),
        Column("Store", lambda memory, _: line(store_name(memory), "$muted"), width=12, needs=72),
        Column("Age", lambda memory, _: line(age(memory.at, clock()), "$muted"), width=4, right=True),
    ]


def _result_cell(memory: Memory, width: int) -> Content:
    """A result that has none of the search's words must stand out before it is marked with the rest."""
    if memory.modes and Mode.KEYWORD not in memory.modes:
        return Content.styled("≈ ", "$warning") + memory_cell(memory, width - 2)
    return memory_cell(memory, width)


def memory_cell(memory: Memory, width: int) -> Content:
    return dotted(
        level_badge(memory.level),
        line("≠ disputed", "$warning") if memory.contradicted_by else None,
        line("skill", "$muted") if memory.steps else None,
        line("dormant", "$muted") if memory.dormant else None,
        line(memory.title or memory.text) if memory.sealed else gist(memory.title, memory.text, width),
    )


def memory_row(memory: Memory) -> Content:
    return dotted(memory_cell(memory, _PICKER_WIDTH), line(store_name(memory), "$muted"))


def undo_row(what: str, level: Level, text: str, before: str = "") -> Content:
    was = line(f"was: {before}" if before else "", "$muted")
    return dotted(line(what, "$muted"), level_badge(level), gist(None, text, _PICKER_WIDTH), was)


def holds(link: Link, now: datetime) -> bool:
    return (link.valid_from or now) <= now and (link.valid_to is None or now < link.valid_to)


def link_row(link: Link, now: datetime) -> Content:
    kind = line(f"{'→' if link.outgoing else '←'} {link.type} ", "$muted")
    lapse = "" if holds(link, now) else " (ended)" if link.valid_to and link.valid_to <= now else " (not yet)"
    return Content.assemble(kind, line(link.text), line(lapse, "$muted"))
