"""Standing grants and past requests: a row for each, and the card that tells all of one."""

import shlex
from collections.abc import Sequence
from datetime import datetime

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Button

from vault.model.approvals import NEVER, Grant, PastRequest
from vault.model.cards import grant_scope
from widgets.approvals.case import project_of
from widgets.empty import Empty
from widgets.fields import Field, Fields
from widgets.text import dotted, line
from widgets.times import countdown, relative

_OUTCOMES = {
    "approved": ("✓ approved", "$verified"),
    "denied": ("✗ denied", "$error"),
    "revoked": ("↩ revoked", "$expiring"),
    "expired": ("○ expired", "$muted"),
    "failed": ("! failed", "$error"),
    "dropped": ("○ dropped", "$muted"),
}
_EXPLAINED = {
    "expired": "Nobody answered in time, or the memory went.",
    "failed": "It was approved, but the write failed and changed nothing.",
    "dropped": "It got no answer of its own: the vault was locked, or a grant came to cover it.",
}
_KINDS = {
    "secret": "to read a secret",
    "sensitive": "to read a sensitive memory",
    "run": "to give a secret to a command",
    "use": "to send a secret to a server",
    "write": "to write to the global store or change a rule",
    "export": "to export",
}


def outcome_of(past: PastRequest) -> Content:
    return line(*_OUTCOMES[past.outcome])


def grant_row(grant: Grant, now: datetime) -> Content:
    left = line("running" if grant.expires_at == NEVER else countdown(grant.expires_at, now), "$pending")
    return Content(" ").join([left, dotted(line(grant.agent, "$agent"), line(grant.title))])


def past_row(past: PastRequest) -> Content:
    outcome = outcome_of(past)
    padded = outcome.pad_right(11 - outcome.cell_length)
    return padded + dotted(line(past.agent, "$agent"), line(past.title))


def lately(requests: Sequence[PastRequest], now: datetime) -> Content:
    rows = [
        dotted(outcome_of(past), line(relative(past.requested_at, now), "$muted"), line(past.title))
        for past in requests
    ]
    return Content("\n").join(rows) if rows else line("This is its first request.", "$muted")


def record_fields(record: Grant | PastRequest, now: datetime) -> list[Field]:
    fields = [
        ("Agent", line(record.agent, "bold $agent")),
        ("Project", line(project_of(record))),
        ("Asked", dotted(line(_KINDS[record.kind]), line(relative(record.requested_at, now), "$muted"))),
        ("For", line(record.title, "bold")),
        ("Command", line(shlex.join(record.command) if isinstance(record, Grant) else "", "bold")),
        ("Reason", line(f"“{record.reason}”" if record.kind != "write" else "", "italic")),
    ]
    if isinstance(record, Grant):
        left = "" if record.expires_at == NEVER else countdown(record.expires_at, now)
        fields += [
            ("It may", line(grant_scope(record))),
            ("While", line(f"{record.while_runs} runs" if record.while_runs else "", "$pending")),
            ("Ends in", line(left, "$pending")),
        ]
    else:
        period = f"for {record.period}" if record.period and record.period[0].isdigit() else record.period
        told = [period, "by the policy" if record.by == "supervisor" else None]
        when = line(relative(record.ended_at, now), "$muted") if record.ended_at else None
        fields += [
            ("Outcome", dotted(outcome_of(record), *(line(part) for part in told if part), when)),
            ("Note", line(record.note or _EXPLAINED.get(record.outcome, ""))),
        ]
    return [(label, value) for label, value in fields if value]


class RecordCard(VerticalScroll):
    DEFAULT_CSS = "RecordCard Fields { margin: 1 0 0 1; }"

    def compose(self) -> ComposeResult:
        yield Empty()
        yield Fields()
        with Horizontal(classes="buttons"):
            button = Button("Revoke", name="revoke", id="revoke", compact=True)
            button.can_focus = False
            yield button

    def show(self, record: Grant | PastRequest | None, now: datetime, if_none: tuple[str, str]) -> None:
        self.query_one(Empty).say(*if_none)
        self.query_one(Empty).display = record is None
        self.query_one(Fields).display = record is not None
        self.query_one(Fields).show(record_fields(record, now) if record else [])
        self.query_one(".buttons").display = isinstance(record, Grant)
