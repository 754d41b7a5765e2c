"""Standing grants and past requests: a row for each, and all that is known of one."""

import shlex
from collections.abc import Sequence
from datetime import datetime

from textual.content import Content

from vault.clock import Clock
from vault.model.approvals import NEVER, Approval, Grant, PastRequest
from vault.model.cards import grant_scope
from widgets.approvals.case import project_of
from widgets.fields import Field
from widgets.line_table import Column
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


def in_words(request: Approval | PastRequest) -> str:
    return f"{request.agent} asks for {request.title}: {request.reason}"


def facets_of(request: Approval | PastRequest) -> dict[str, str]:
    return {"agent": request.agent, "project": project_of(request), "kind": request.kind}


def grant_columns(now: Clock) -> list[Column[Grant]]:
    def left(grant: Grant, _width: int) -> Content:
        return line(
            "running" if grant.expires_at == NEVER else countdown(grant.expires_at, now()), "$pending"
        )

    return [
        Column("Ends in", left, 7, right=True),
        Column("Agent", lambda grant, _: line(grant.agent, "$agent"), 8, share=1),
        Column("For", lambda grant, _: line(grant.title), share=6),
    ]


def past_columns(now: Clock) -> list[Column[PastRequest]]:
    return [
        Column("Outcome", lambda past, _: outcome_of(past), 10),
        Column("Agent", lambda past, _: line(past.agent, "$agent"), 8, share=1),
        Column("For", lambda past, _: line(past.title), share=6),
        Column("Asked", lambda past, _: line(relative(past.requested_at, now()), "$muted"), 14, right=True),
    ]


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
        ends = "" if record.expires_at == NEVER else relative(record.expires_at, now)
        fields += [
            ("It may", line(grant_scope(record))),
            ("While", line(f"{record.while_runs} runs" if record.while_runs else "", "$pending")),
            ("Ends", line(ends, "$pending")),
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
