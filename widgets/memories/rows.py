"""One memory in two lines. A level is spelled out, never told by colour alone."""

from datetime import datetime

from textual.content import Content

from vault.model.views import Link, Memory, Retained
from vault.model.vocabulary import Level, Mode
from widgets.text import dotted, line, place_name
from widgets.times import relative

MODES = {
    Mode.KEYWORD: "words",
    Mode.SEMANTIC: "meaning",
    Mode.GRAPH: "links",
    Mode.PATTERN: "pattern",
    Mode.COMMUNITY: "community",
}
_BADGES = {Level.SECRET: ("◆ secret", "$secret"), Level.SENSITIVE: ("▲ sensitive", "$sensitive")}


def level_badge(level: Level) -> Content | None:
    return Content.styled(*_BADGES[level]) if level in _BADGES else None


def store_name(memory: Memory) -> str:
    return place_name(f"{memory.project or memory.location.value}/{memory.context}")


def memory_row(memory: Memory, now: datetime) -> Content:
    facts = dotted(
        level_badge(memory.level),
        line("≠ disputed", "$warning") if memory.contradicted_by else None,
        line("skill", "$muted") if memory.steps else None,
        line("+".join(MODES[mode] for mode in memory.modes[:2]), "$primary"),
        line(store_name(memory), "$muted"),
        line(relative(memory.at, now), "$muted"),
        line("dormant", "$muted") if memory.dormant else None,
    )
    return Content.assemble(line(memory.title or memory.text), "\n", facts)


def forgotten_row(memory: Retained, now: datetime) -> Content:
    end = f"deleted {relative(memory.expires_at, now)}" if memory.expires_at else ""
    facts = dotted(level_badge(memory.level), line(memory.place, "$muted"), line(end, "$muted"))
    return Content.assemble(line(memory.text), "\n", facts)


def holds(link: Link, now: datetime) -> bool:
    return (link.valid_from or now) <= now and (link.valid_to is None or now < link.valid_to)


def link_row(link: Link, now: datetime) -> Content:
    kind = line(f"{'→' if link.outgoing else '←'} {link.type} ", "$muted")
    lapse = "" if holds(link, now) else " (ended)" if link.valid_to and link.valid_to <= now else " (not yet)"
    return Content.assemble(kind, line(link.text), line(lapse, "$muted"))
