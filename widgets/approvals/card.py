"""The selected request, and the ways to answer it."""

from collections.abc import Callable
from datetime import datetime

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button

from widgets.approvals.case import Case
from widgets.approvals.records import lately
from widgets.detail_pane import Part
from widgets.fields import labelled

_CLAIMS = (
    "Agent, project, command and reason are its claims. The keeper itself observed the program and folder."
)


def request_card(case: Case, now: datetime) -> list[Part]:
    held = "It is held until you decide." if case.request.kind == "write" else ""
    return [
        labelled([*case.fields(), ("Waits", Content.styled(held, "$pending"))]),
        Content(),
        Content.styled(_CLAIMS, "$muted"),
        Content(),
        Content.styled("This agent lately", "bold $muted"),
        lately(case.recent, now),
    ]


class Answers(Horizontal):
    """Buttons for the mouse. A button's name is the action that it stands for."""

    DEFAULT_CSS = "Answers { height: 1; align-horizontal: right; padding: 0 1; }"

    def compose(self) -> ComposeResult:
        for action, label in (("deny", "Deny"), ("grant", "For a time"), ("approve", "Approve once")):
            button = Button(label, name=action, id=action, compact=True)
            button.can_focus = False
            yield button

    def offer(self, is_possible: Callable[[str], bool]) -> None:
        for button in self.query(Button):
            button.display = is_possible(button.name or "")
