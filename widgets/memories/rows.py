"""One memory in two lines. A level is spelled out, never told by colour alone."""

from datetime import datetime

from textual.content import Content

from vault.model.graph import DEFAULT_CONTEXT
from vault.model.views import Memory
from vault.model.vocabulary import Level
from widgets.text import dotted, line
from widgets.times import relative

_BADGES = {Level.SECRET: ("◆ secret", "$secret"), Level.SENSITIVE: ("▲ sensitive", "$sensitive")}


def level_badge(level: Level) -> Content | None:
    return Content.styled(*_BADGES[level]) if level in _BADGES else None


def store_name(memory: Memory) -> str:
    store = memory.project or memory.location.value
    return store if memory.context == DEFAULT_CONTEXT else f"{store}/{memory.context}"


def memory_row(memory: Memory, now: datetime) -> Content:
    facts = dotted(
        level_badge(memory.level),
        line(store_name(memory), "$muted"),
        line(relative(memory.at, now), "$muted"),
        line("dormant", "$muted") if memory.dormant else None,
    )
    return Content.assemble(line(memory.title or memory.text), "\n", facts)
