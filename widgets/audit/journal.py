"""A list of audit entries or events, newest first, with a filter and the selected one in full."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from widgets.empty import Empty
from widgets.row_list import RowList
from widgets.text import dotted, line

_WHEN, _WHAT, _WHO = 17, 21, 14
_LONGEST_FILTER = 300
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


class Journal(Vertical):
    DEFAULT_CSS = """
    Journal {
        .entries { height: 1fr; }
        .heading { height: 1; color: $muted; text-wrap: nowrap; }
        RowList, RowList:focus { border: none; padding: 0; background: $background; background-tint: 0%; }
        RowList.-empty { height: 0; }
        .selected { height: 17%; min-height: 5; max-height: 8; }
    }
    """

    def __init__(self, title: str, placeholder: str) -> None:
        super().__init__()
        self.filter = Input(placeholder=placeholder, max_length=_LONGEST_FILTER)
        self.rows = RowList(ruled=False)
        heading = f"{'When (UTC)':<{_WHEN}}{'  What':<{_WHAT}}{'Who':<{_WHO}}Details"
        self._heading = Static(heading, classes="heading")
        self._empty = Empty()
        self._frame = Vertical(self._heading, self.rows, self._empty, classes="pane entries")
        self._frame.border_title = title
        self._detail = Static()
        self._selected = VerticalScroll(self._detail, classes="pane selected")
        self._shown: dict[str, JournalEntry] = {}

    def compose(self) -> ComposeResult:
        yield self.filter
        yield self._frame
        yield self._selected

    @property
    def current(self) -> JournalEntry | None:
        return self._shown.get(self.rows.current_id or "")

    def show(self, entries: list[JournalEntry], nothing: tuple[str, str], *, from_top: bool = False) -> None:
        """Shows the entries. A cursor on the newest stays on the newest."""
        shown = {str(each.number): each for each in entries}
        if from_top or list(shown) != list(self._shown):
            self._shown = shown
            rows = {key: _row(each) for key, each in shown.items()}
            self.rows.show(rows, from_top=from_top or not self.rows.highlighted)
        self.rows.set_class(not shown, "-empty")
        self._heading.display = self._selected.display = bool(shown)
        self._empty.display = not shown
        self._empty.say(*nothing)
        self._describe()

    def extend(self, older: list[JournalEntry]) -> None:
        added = {str(each.number): each for each in older}
        self._shown |= added
        self.rows.extend({key: _row(each) for key, each in added.items()})

    def show_count(self, count: str) -> None:
        self._frame.border_subtitle = count

    def show_problem(self, problem: str) -> None:
        self.filter.border_subtitle = line(problem, "$error") if problem else None

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    def on_input_submitted(self) -> None:
        self.rows.focus()

    def _describe(self) -> None:
        if (each := self.current) is None:
            return
        self._selected.border_title = line(f"{each.number:,} · {each.name}")
        when = f"{each.at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
        about = {"by": each.agent, "in": each.place, "memory": each.memory}
        lines = [dotted(*_pairs({"reason": None, **each.details})), dotted(Content(when), *_pairs(about))]
        self._detail.update(Content("\n").join(part for part in lines if part))


def _pairs(values: Mapping[str, Any]) -> list[Content]:
    return [
        Content.assemble(line(f"{key.replace('_', ' ')} ", "$muted"), line(_spelled(value)))
        for key, value in values.items()
        if value not in (None, "", [], {})
    ]


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spelled, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _row(each: JournalEntry) -> Content:
    name = each.name.lower()
    mark, style = next((look[1:] for look in _LOOKS if any(word in name for word in look[0])), ("·", ""))
    details = {"reason": None} | {key: value for key, value in each.details.items() if key not in _IDS}
    return Content.assemble(
        (f"{each.at.astimezone(UTC):%b %d %H:%M:%S}".ljust(_WHEN), "$muted"),
        _cell(line(f"{mark} {name.replace('_', ' ')}", style), _WHAT),
        _cell(line(each.agent or "", "$agent"), _WHO),
        dotted(*_pairs({**details, "in": each.place})),
    )


def _cell(text: Content, width: int) -> Content:
    return text.truncate(width - 1, ellipsis=True, pad=True) + " "
