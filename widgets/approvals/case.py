"""A request as the person judges it. What the envelope proves is kept apart from what the agent claims."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from textual.content import Content

from vault.model.approvals import Approval, VerifiedSecret
from vault.model.graph import DEFAULT_CONTEXT
from widgets.fields import Field
from widgets.text import dotted, line
from widgets.times import countdown

_SOON = timedelta(minutes=1)


@dataclass(frozen=True)
class Case:
    request: Approval
    secret: VerifiedSecret | None = None
    refusal: str | None = None
    """Why the envelope did not open. Such a request can only be denied."""

    def fields(self) -> list[Field]:
        return [
            ("Agent", line(self.request.agent, "bold $agent")),
            ("Project", line(project_of(self.request))),
            *self._subject(),
            ("Reason", line(f"“{self.request.reason}”", "italic")),
        ]

    def _subject(self) -> list[Field]:
        if self.refusal:
            return [("Wants", line(f"✗ Not verified, so it can only be denied: {self.refusal}", "$error"))]
        if self.secret is None:
            return [("Wants", line(self.request.title, "bold")), ("Level", line("▲ sensitive", "$sensitive"))]
        store = self.secret.store.removesuffix(f"/{DEFAULT_CONTEXT}")
        return [
            ("Wants", line(self.secret.stub, "bold $secret")),
            ("Kept in", dotted(line(store), line("✓ verified", "$verified"))),
        ]


def project_of(request: Approval) -> str:
    return request.project or "no project"


def time_left(request: Approval, now: datetime) -> Content:
    role = "$expiring" if request.expires_at - now < _SOON else "$pending"
    return line(f"{countdown(request.expires_at, now)} left", role)


def request_row(request: Approval, now: datetime) -> Content:
    who = dotted(line(request.agent, "bold $agent"), line(project_of(request)))
    return Content("\n").join([who, line(request.title), time_left(request, now)])
