"""The labelled facts under a memory's text."""

from dataclasses import dataclass
from datetime import datetime

from textual.content import Content

from vault.model.approvals import SecretContent
from vault.model.graph import CONTRADICTS
from vault.model.skills import STEPS
from vault.model.views import Link, Memory, MemoryDetail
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


def facts(memory: Memory, source: Memory | SecretContent, now: datetime, match: Match | None) -> list[Field]:
    """What a row knows comes first, so that little moves when the rest arrives."""
    metadata = {key: value for key, value in source.metadata.items() if key != STEPS or not memory.steps}
    against, written, writers = [other.text for other in memory.contradicted_by], memory.at, []
    if isinstance(memory, MemoryDetail):
        against = sorted(link.text for link in memory.links if _disputes(link, now))
        written, writers = memory.created_at, list(dict.fromkeys([memory.author, *memory.agents]))
    fields = [
        ("Matched", match.explained() if match else line("")),
        ("Outdated", line("a correction has replaced it" if memory.superseded_by else "", "$warning")),
        ("Conflicts", _lines(line(f"≠ {text}", "$warning") for text in against)),
        ("Record", line(str(memory.record or ""))),
        ("Written", dotted(line(relative(written, now)), line(", ".join(writers), "$agent"))),
        ("Store", line(store_name(memory))),
        ("Level", dotted(level_badge(memory.level) or line(memory.level), line(memory.kind or memory.tier))),
        ("About", line(", ".join(source.about))),
        ("Tags", line(" ".join(f"#{tag}" for tag in source.tags), "$primary")),
        ("Session", line(memory.session or "")),
        ("Metadata", _lines(line(f"{key}: {as_text(value)}") for key, value in metadata.items())),
    ]
    return [*fields, *_provenance(memory, now)] if isinstance(memory, MemoryDetail) else fields


def _disputes(link: Link, now: datetime) -> bool:
    return link.type == CONTRADICTS and holds(link, now)


def _provenance(memory: MemoryDetail, now: datetime) -> list[Field]:
    links = sorted(
        (link for link in memory.links if not _disputes(link, now)), key=lambda link: (link.type, link.text)
    )
    more = [line(f"and {memory.more_links:,} more", "$muted")] if memory.more_links else []
    return [
        ("Happened", line(relative(memory.at, now) if memory.at != memory.created_at else "")),
        ("Lifetime", line(_lifetime(memory, now))),
        ("Links", _lines([*(link_row(link, now) for link in links), *more])),
        ("History", _history(memory, now)),
        ("Id", line(memory.id, "$muted")),
    ]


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
