"""A request as the person judges it. What the envelope proves is kept apart from what the agent claims."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from textual.content import Content

from vault.clock import Clock
from vault.model.approvals import Approval, PastRequest, VerifiedSecret
from vault.model.cards import Row, card
from vault.model.display import counted, printable
from widgets.fields import Field
from widgets.line_table import Column
from widgets.text import block, dotted, line, place_name
from widgets.times import countdown

_SOON = timedelta(minutes=1)
_MOST_PREVIEW_LINES = 200
_STORES = ("Store", "Kept in", "Sealed in")
_STYLES = {"Agent": "$agent", "Reason": "italic"} | dict.fromkeys(
    ("To", "Wants", "Request", "Command"), "bold"
)
_MARKS = {
    "verified": line("✓ verified", "$verified"),
    "observed": line("observed", "$muted"),
    "claimed": line("claimed", "$muted"),
}


@dataclass(frozen=True)
class Case:
    request: Approval
    secret: VerifiedSecret | None = None
    refusal: str | None = None
    """Why the envelope did not open. Such a request can only be denied."""
    recent: tuple[PastRequest, ...] = ()
    """That agent's last few requests."""

    def fields(self) -> list[Field]:
        rows = card(self.request, self.secret)
        if self.refusal is None:
            # One mark is enough for a run of rows from the same source.
            before = [None, *(row.source for row in rows)]
            return [_field(row, row.source != last) for row, last in zip(rows, before, strict=False)]
        refused = line(f"✗ Not verified, so it can only be denied: {self.refusal}", "$error")
        return [("Wants", refused), *(_field(row, True) for row in rows if row.source != "asked")]


def _field(row: Row, is_marked: bool) -> Field:
    if row.source == "warning":
        return row.label, line(row.text, "$warning")
    if row.is_block:
        return row.label, _preview(row.text.split("\n")) if row.source == "verified" else block(row.text)
    text = place_name(row.text) if row.label in _STORES else row.text
    style = "bold $secret" if (row.label, row.source) == ("Wants", "verified") else _STYLES.get(row.label, "")
    # Never cut: all of a path is sent.
    value = block(printable(text, one_line=True), style)
    is_marked = row.label in _STORES if row.source == "verified" else is_marked
    return row.label, dotted(value, _MARKS.get(row.source) if is_marked else None)


def _preview(lines: list[str]) -> Content:
    shown = [line(each) for each in lines[:_MOST_PREVIEW_LINES]]
    if more := len(lines) - len(shown):
        rest = f"{counted(more, 'more line')}, which `lockleaf approvals approve` shows"
        shown.append(line(rest, "$expiring"))
    return Content("\n").join(shown)


def project_of(request: Approval | PastRequest) -> str:
    return request.project or "no project"


def time_left(request: Approval, now: datetime) -> Content:
    if request.kind == "write":
        return line("held", "$pending")
    role = "$expiring" if request.expires_at - now < _SOON else "$pending"
    return line(f"{countdown(request.expires_at, now)} left", role)


def request_columns(now: Clock) -> list[Column[Approval]]:
    def state(request: Approval, _width: int) -> Content:
        return line("gone", "$warning") if request.gone else time_left(request, now())

    return [
        Column("Agent", lambda request, _: line(request.agent, "bold $agent"), 10, share=1),
        Column("Project", lambda request, _: line(project_of(request)), 10, share=1),
        Column("Kind", lambda request, _: line(request.kind, "$muted"), 9, needs=90),
        Column("Asks for", lambda request, _: line(request.title), 12, share=6),
        Column("", state, 11, right=True),
    ]
