"""The labelled facts under a memory's text."""

from dataclasses import dataclass
from datetime import datetime

from textual.content import Content

from vault.model.approvals import SecretContent
from vault.model.graph import CONTRADICTS
from vault.model.skills import STEPS
from vault.model.views import MemoryDetail
from vault.model.vocabulary import Fate, Mode, State
from widgets.fields import Field
from widgets.memories.rows import MODES, holds, level_badge, link_row, store_name
from widgets.text import as_text, dotted, line
from widgets.times import relative

_FATES = {Fate.DORMANT: "goes dormant", Fate.ARCHIVED: "is archived", Fate.DELETED: "is deleted"}
_MOST_HISTORY = 20
_lines = Content("\n").join


@dataclass(frozen=True)
class Match:
    """Why a search found it."""

    modes: list[Mode]
    words: tuple[str, ...]
    score: float

    def explained(self) -> Content:
        how = dotted(
            line("by " + ", ".join(MODES[mode] for mode in self.modes)), line(f"{self.score:.2f}", "$muted")
        )
        return _lines([how, line(", ".join(self.words), "$primary")]) if self.words else how


def facts(
    memory: MemoryDetail, source: MemoryDetail | SecretContent, now: datetime, match: Match | None
) -> list[Field]:
    writers = ", ".join(dict.fromkeys([memory.author, *memory.agents]))
    links = sorted(memory.links, key=lambda link: (link.type, link.text))
    against = [link for link in links if link.type == CONTRADICTS and holds(link, now)]
    more = [line(f"and {memory.more_links:,} more", "$muted")] if memory.more_links else []
    metadata = {key: value for key, value in source.metadata.items() if key != STEPS or not memory.steps}
    fields = [
        ("Matched", match.explained() if match else line("")),
        ("Outdated", line("a correction has replaced it" if memory.superseded_by else "", "$warning")),
        ("Conflicts", _lines(line(f"≠ {link.text}", "$warning") for link in against)),
        ("Record", line(str(memory.record or ""))),
        ("Store", line(store_name(memory))),
        ("Level", dotted(level_badge(memory.level) or line(memory.level), line(memory.kind or memory.tier))),
        ("Written", dotted(line(writers, "$agent"), line(relative(memory.created_at, now)))),
        ("Happened", line(relative(memory.at, now) if memory.at != memory.created_at else "")),
        ("Lifetime", line(_lifetime(memory, now))),
        ("About", line(", ".join(source.about))),
        ("Tags", line(" ".join(f"#{tag}" for tag in source.tags), "$primary")),
        ("Session", line(memory.session or "")),
        ("Metadata", _lines(line(f"{key}: {as_text(value)}") for key, value in metadata.items())),
        ("Links", _lines([*(link_row(link, now) for link in links if link not in against), *more])),
        ("History", _history(memory, now)),
    ]
    return [(label, value) for label, value in fields if value]


def _history(memory: MemoryDetail, now: datetime) -> Content:
    steps = [
        dotted(line(f"{step.change} by {step.agent}"), line(relative(step.at, now), "$muted"))
        for step in memory.history[-_MOST_HISTORY:]
    ]
    earlier = len(memory.history) - len(steps)
    return _lines([line(f"{earlier:,} earlier", "$muted"), *steps] if earlier else steps)


def _lifetime(memory: MemoryDetail, now: datetime) -> str:
    if memory.state is not State.ACTIVE:
        return memory.state.value
    end = (
        f"{_FATES[memory.fate]} {relative(memory.expires_at, now)}" if memory.expires_at else "kept for good"
    )
    return f"pinned · {end}" if memory.pinned else end
