"""Requests that wait, grants that stand, requests that have ended, and the named secrets."""

from app.tui.actions import Action, bindings
from app.tui.sections.approvals.queue import Queue
from app.tui.sections.approvals.records import Grants, PastRequests
from app.tui.sections.approvals.secrets import Secrets
from app.tui.views import ViewsSection


class Approvals(ViewsSection):
    NAME = "approvals"
    TITLE = "Approvals"
    VIEWS = (Queue, Grants, PastRequests, Secrets)
    ACTIONS = (
        *ViewsSection.ACTIONS,
        Action("Views", "view('queue')", "w", "Waiting", "Show the requests that wait", False, False),
        Action("Views", "view('secrets')", "s", "Secrets", "Show the named secrets", False, False),
    )
    BINDINGS = bindings(ACTIONS)


QUEUE = f"{Approvals.NAME}/{Queue.NAME}"
