"""One memory in full. A secret's text is held only while it is on screen."""

import json
from datetime import datetime
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from vault.model.approvals import SecretContent
from vault.model.views import Link, MemoryDetail
from vault.model.vocabulary import Fate, State
from widgets.empty import Empty
from widgets.fields import Field, Fields
from widgets.memories.rows import level_badge, store_name
from widgets.text import block, dotted, line
from widgets.times import relative

_FATES = {Fate.DORMANT: "goes dormant", Fate.ARCHIVED: "is archived", Fate.DELETED: "is deleted"}


class DetailPane(VerticalScroll):
    DEFAULT_CSS = """
    DetailPane {
        #body { height: auto; padding: 1 1 0 1; }
        #seal { margin-top: 1; padding-left: 1; border-left: outer $secret; color: $secret; }
        Fields { margin-top: 1; padding-top: 1; border-top: solid $panel; }
    }
    """
    BORDER_TITLE = "Memory"

    memory: MemoryDetail | None = None

    def compose(self) -> ComposeResult:
        yield Empty()
        with Vertical(id="body"):
            yield Static(id="text")
            yield Static(id="seal")
            yield Fields()

    def show_nothing(self, headline: str, advice: str) -> None:
        self._hold(None)
        self.query_one("#text", Static).update("")
        self.query_one(Fields).show([])
        self.query_one(Empty).say(headline, advice)

    def show(self, memory: MemoryDetail, now: datetime, secret: SecretContent | None, hint: str) -> None:
        """`hint` says how a secret is unmasked, or when it will be masked again."""
        self._hold(memory)
        source = secret or memory
        text = block(source.text)
        if source.title and source.title != source.text:
            text = Content.assemble(line(source.title, "bold"), "\n\n", text)
        self.query_one("#text", Static).update(text)
        seal = self.query_one("#seal", Static)
        seal.display = memory.sealed
        seal.update(Content(hint))
        self.query_one(Fields).show(_fields(memory, source, now))

    def _hold(self, memory: MemoryDetail | None) -> None:
        if not (memory and self.memory and memory.id == self.memory.id):
            self.scroll_home(animate=False)
        self.memory = memory
        self.border_subtitle = line(memory.id) if memory else ""
        self.query_one(Empty).display = memory is None
        self.query_one("#body").display = memory is not None


def _fields(memory: MemoryDetail, source: MemoryDetail | SecretContent, now: datetime) -> list[Field]:
    writers = ", ".join(dict.fromkeys([memory.author, *memory.agents]))
    links = sorted(memory.links, key=lambda link: (link.type, link.text))
    more = [line(f"and {memory.more_links:,} more", "$muted")] if memory.more_links else []
    history = [
        dotted(line(f"{step.change} by {step.agent}"), line(relative(step.at, now), "$muted"))
        for step in memory.history
    ]
    lines = Content("\n").join
    fields = [
        ("Store", line(store_name(memory))),
        ("Level", dotted(level_badge(memory.level) or line(memory.level), line(memory.kind or memory.tier))),
        ("Written", dotted(line(writers, "$agent"), line(relative(memory.created_at, now)))),
        ("Happened", line(relative(memory.at, now) if memory.at != memory.created_at else "")),
        ("Lifetime", line(_lifetime(memory, now))),
        ("About", line(", ".join(source.about))),
        ("Tags", line(" ".join(f"#{tag}" for tag in source.tags), "$primary")),
        ("Session", line(memory.session or "")),
        ("Metadata", lines(line(f"{key}: {_spelled(value)}") for key, value in source.metadata.items())),
        ("Links", lines([*map(_link, links), *more])),
        ("History", lines(history)),
    ]
    return [(label, value) for label, value in fields if value]


def _lifetime(memory: MemoryDetail, now: datetime) -> str:
    if memory.state is not State.ACTIVE:
        return memory.state.value
    if memory.expires_at is None:
        return "kept for good"
    return f"{_FATES[memory.fate]} {relative(memory.expires_at, now)}"


def _link(link: Link) -> Content:
    return Content.assemble(line(f"{'→' if link.outgoing else '←'} {link.type} ", "$muted"), line(link.text))


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
