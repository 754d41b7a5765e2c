"""A request as the person judges it. What the envelope proves is kept apart from what the agent claims."""

import shlex
from dataclasses import dataclass
from datetime import datetime, timedelta

from textual.content import Content

from vault.model.approvals import GONE_NOTICE, Approval, PastRequest, VerifiedSecret
from vault.model.display import counted
from widgets.fields import Field
from widgets.text import dotted, line, place_name
from widgets.times import countdown

_SOON = timedelta(minutes=1)
_MOST_PREVIEW_LINES = 200


@dataclass(frozen=True)
class Case:
    request: Approval
    secret: VerifiedSecret | None = None
    refusal: str | None = None
    """Why the envelope did not open. Such a request can only be denied."""
    recent: tuple[PastRequest, ...] = ()
    """That agent's last few requests."""

    def fields(self) -> list[Field]:
        request = self.request
        fields = [
            ("Agent", line(request.agent, "bold $agent")),
            ("Project", line(project_of(request))),
            *self._subject(),
        ]
        if request.command:
            fields.append(("Command", line(shlex.join(request.command), "bold")))
        if request.kind != "write":
            fields.append(("Reason", line(f"“{request.reason}”", "italic")))
        if request.gone:
            fields.append(("Gone", line(GONE_NOTICE, "$warning")))
        return fields

    def _subject(self) -> list[Field]:
        if self.refusal:
            return [("Wants", line(f"✗ Not verified, so it can only be denied: {self.refusal}", "$error"))]
        if self.request.destination:
            return [("Wants", line(self.request.title, "bold")), ("To", line(self.request.destination))]
        if self.secret is None:
            return [
                ("Wants", line(self.request.title, "bold")),
                ("Why ask", line("▲ a rule in your policy", "$sensitive")),
            ]
        store = place_name(self.secret.store)
        kept_in = dotted(line(store), line("✓ verified", "$verified"))
        if self.request.kind == "write":
            action, *preview = self.secret.stub.split("\n")
            target = [("Memory", line(self.request.title, "bold"))] if self.request.memory else []
            return [("Wants", line(action, "bold")), ("Store", kept_in), *target, ("Sends", _lines(preview))]
        wants = ("Wants", line(self.secret.stub, "bold $secret"))
        if self.secret.sealed_in is None:
            return [wants, ("Kept in", kept_in)]
        sealed_in = dotted(line(place_name(self.secret.sealed_in)), line("✓ verified", "$verified"))
        return [wants, ("Kept in", line(store)), ("Sealed in", sealed_in)]


def _lines(preview: list[str]) -> Content:
    shown = [line(each) for each in preview[:_MOST_PREVIEW_LINES]]
    if more := len(preview) - len(shown):
        shown.append(
            line(
                f"{counted(more, 'more line')}, which `lockleaf approvals approve` shows",
                "$expiring",
            )
        )
    return Content("\n").join(shown)


def project_of(request: Approval | PastRequest) -> str:
    return request.project or "no project"


def time_left(request: Approval, now: datetime) -> Content:
    if request.kind == "write":
        return line("held until you decide", "$pending")
    role = "$expiring" if request.expires_at - now < _SOON else "$pending"
    return line(f"{countdown(request.expires_at, now)} left", role)


def request_row(request: Approval, now: datetime) -> Content:
    who = dotted(line(request.agent, "bold $agent"), line(project_of(request)))
    state = dotted(line(request.kind), line("gone", "$warning") if request.gone else time_left(request, now))
    return Content("\n").join([who, line(request.title), state])
