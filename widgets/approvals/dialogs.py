"""The three answers to a request. Each dialog is about the one case that it was opened with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Input, Static

from vault.model.approvals import EXPORT_NOTICE, TRUST_NOTICE
from widgets.approvals.case import Case
from widgets.choice_dialog import ChoiceDialog
from widgets.fields import Fields
from widgets.times import span

_GRANTS = (timedelta(minutes=15), timedelta(hours=1), timedelta(hours=8))
_LONGEST_NOTE = 200
_ONE_READ = ("Approve one read?", "The agent reads it one time. It then stays in the agent's transcript.")
_ONCE = {
    "run": ("Approve one run?", TRUST_NOTICE),
    "export": ("Approve one export?", EXPORT_NOTICE),
    "write": ("Approve this write?", "It is carried out now, in the store that every project reads."),
}
_READS = "Until then, any agent of this name in this project reads it without asking you."
_FOR_A_TIME = {
    "run": f"Until then, any agent of this name in this project gets it for this command. {TRUST_NOTICE}",
    "write": "It is carried out now. Until then, any agent of this name in this project writes to the "
    "global store without asking you.",
}


@dataclass(frozen=True)
class Decision:
    approved: bool
    duration: timedelta | None = None
    note: str | None = None


class DecisionDialog(ChoiceDialog[Decision]):
    DEFAULT_CSS = """
    DecisionDialog {
        VerticalScroll { height: auto; max-height: 11; }
        #effect, Input { margin-top: 1; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [("down", "scroll(1)"), ("up", "scroll(-1)")]

    def __init__(self, case: Case, question: str, effect: str, answers: Mapping[str, Decision]) -> None:
        super().__init__(question, "No, go back", answers)
        self.case = case
        self._effect = effect

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            yield Fields(self.case.fields())
        yield Static(self._effect, id="effect", classes="muted")

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)


class ApproveDialog(DecisionDialog):
    def __init__(self, case: Case) -> None:
        question, effect = _ONCE.get(case.request.kind, _ONE_READ)
        super().__init__(case, question, effect, {"Approve once": Decision(approved=True)})


class GrantDialog(DecisionDialog):
    def __init__(self, case: Case) -> None:
        effect = _FOR_A_TIME.get(case.request.kind, _READS)
        answers = {span(length): Decision(approved=True, duration=length) for length in _GRANTS}
        super().__init__(case, "Approve for how long?", effect, answers)


class DenyDialog(DecisionDialog):
    AUTO_FOCUS = "Input"

    def __init__(self, case: Case) -> None:
        effect = "Write a note if you like, then press enter to reach the buttons."
        super().__init__(case, "Deny this request?", effect, {"Deny": Decision(approved=False)})

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield Input(placeholder="A note for the agent", max_length=_LONGEST_NOTE)

    def answer(self, answer: Decision | None) -> None:
        super().answer(answer and replace(answer, note=self.query_one(Input).value.strip() or None))
