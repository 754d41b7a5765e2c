"""The selected request, with the ways to answer it."""

from datetime import datetime

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Button, ProgressBar, Static

from widgets.approvals.case import Case, time_left
from widgets.approvals.records import lately
from widgets.empty import Empty
from widgets.fields import Fields

_CLAIMS = (
    "Agent, project, command and reason are its claims. The keeper itself observed the program and folder."
)


class RequestCard(Vertical):
    """A request and its buttons. A button's name is the action that it stands for."""

    DEFAULT_CSS = """
    RequestCard {
        #body { padding: 0 0 0 1; }
        VerticalScroll { height: 1fr; }
        #claims { margin-top: 1; }
        #earlier { margin-top: 1; border-top: solid $panel; border-title-color: $muted; }
        #earlier { text-wrap: nowrap; text-overflow: ellipsis; }
        #clock { height: 1; }
        #left { width: auto; margin-right: 1; }
        ProgressBar, Bar { width: 1fr; }
        Bar > .bar--bar, Bar > .bar--complete { color: $pending; background: $panel; }
    }
    .-tall RequestCard #body { padding-top: 1; }
    .-tall RequestCard #clock { margin-top: 1; }
    """
    SCOPED_CSS = False
    BORDER_TITLE = "Request"

    case: Case | None = None

    def compose(self) -> ComposeResult:
        yield Empty()
        with Vertical(id="body"):
            with VerticalScroll():
                yield Fields()
                yield Static(_CLAIMS, id="claims", classes="muted")
                yield Static(id="earlier")
            with Horizontal(id="clock"):
                yield Static(id="left")
                yield ProgressBar(total=1, show_percentage=False, show_eta=False)
            with Horizontal(classes="buttons"):
                for action, label in (("deny", "Deny"), ("grant", "For a time"), ("approve", "Approve once")):
                    button = Button(label, name=action, id=action, compact=True)
                    button.can_focus = False
                    yield button

    def on_mount(self) -> None:
        self.query_one("#earlier").border_title = "This agent lately "
        self.query_one(Empty).say(
            "Nothing is waiting for you",
            "When an agent asks to read a secret, the bell rings and its request appears here.",
        )

    def show(self, case: Case | None, now: datetime) -> None:
        if case and self.case and case.request.id != self.case.request.id:
            self.query_one(VerticalScroll).scroll_home(animate=False)
        self.case = case
        self.query_one(Empty).display = case is None
        self.query_one("#body").display = case is not None
        self.query_one(Fields).show(case.fields() if case else [])
        if case:
            request = case.request
            self.query("#approve, #grant").set(disabled=case.refusal is not None)
            self.query_one("#grant").display = request.kind != "export"
            self.query_one("#left", Static).update(time_left(request, now))
            self.query_one("#earlier", Static).update(lately(case.recent, now))
            bar = self.query_one(ProgressBar)
            bar.display = request.kind != "write"
            share = (request.expires_at - now) / (request.expires_at - request.requested_at)
            bar.update(progress=max(0, share))
