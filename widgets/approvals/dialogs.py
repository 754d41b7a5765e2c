"""The three answers to a request. Each dialog is about the one case that it was opened with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from vault.model.cards import client_effect, client_of, grant_effect, once
from widgets.approvals.case import Case
from widgets.choice_dialog import ChoiceDialog
from widgets.fields import Fields
from widgets.text import line
from widgets.times import span

_GRANTS = (timedelta(minutes=15), timedelta(hours=1), timedelta(hours=8))
_LONGEST_NOTE = 200


@dataclass(frozen=True)
class Decision:
    approved: bool
    duration: timedelta | None = None
    note: str | None = None
    while_client_runs: bool = False


class DecisionDialog(ChoiceDialog[Decision]):
    DEFAULT_CSS = """
    DecisionDialog {
        VerticalScroll { height: auto; max-height: 60vh; }
        #effect, Input { margin-top: 1; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        ("down", "scroll(1)"),
        ("up", "scroll(-1)"),
        ("pagedown", "scroll(10)"),
        ("pageup", "scroll(-10)"),
    ]

    def __init__(self, case: Case, question: str, effect: Content, answers: Mapping[str, Decision]) -> None:
        super().__init__(question, "No, go back", answers)
        self.case = case
        self._effect = effect

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            yield Fields(self.case.fields())
        yield Static(self._effect, id="effect")

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)


class ApproveDialog(DecisionDialog):
    def __init__(self, case: Case) -> None:
        noun, effect = once(case.request)
        question = "Approve this write?" if noun == "write" else f"Approve one {noun}?"
        super().__init__(case, question, line(effect, "$muted"), {"Approve once": Decision(approved=True)})


class GrantDialog(DecisionDialog):
    DEFAULT_CSS = "GrantDialog VerticalScroll { max-height: 50vh; }"

    def __init__(self, case: Case) -> None:
        effect = line(grant_effect(case.request), "$muted")
        answers = {span(length): Decision(approved=True, duration=length) for length in _GRANTS}
        if client := client_of(case.request):
            answers["While it runs"] = Decision(approved=True, while_client_runs=True)
            effect += Content("\n") + line(client_effect(client), "$warning" if client.shared else "")
        super().__init__(case, "Approve for how long?", effect, answers)


class DenyDialog(DecisionDialog):
    AUTO_FOCUS = "Input"

    def __init__(self, case: Case) -> None:
        effect = line("Write a note if you like, then press enter to reach the buttons.", "$muted")
        super().__init__(case, "Deny this request?", effect, {"Deny": Decision(approved=False)})

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield Input(placeholder="A note for the agent", max_length=_LONGEST_NOTE)

    def answer(self, answer: Decision | None) -> None:
        super().answer(answer and replace(answer, note=self.query_one(Input).value.strip() or None))
