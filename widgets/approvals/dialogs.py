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
from vault.model.display import counted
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
        #more { height: 1; color: $warning; text-align: right; }
        Input { margin-top: 1; }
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
        yield Static(id="more")
        yield Static(self._effect, id="effect")

    def on_mount(self) -> None:
        # A toast would lie over the buttons.
        self.app.clear_notifications()
        scroll = self.query_one(VerticalScroll)
        self.watch(scroll, "scroll_y", self._tell_of_more)
        self.watch(scroll.vertical_scrollbar, "window_size", self._tell_of_more)
        self.watch(scroll.vertical_scrollbar, "window_virtual_size", self._tell_of_more)

    def _tell_of_more(self) -> None:
        """A request's body comes last, and may be wholly out of view."""
        scroll = self.query_one(VerticalScroll)
        below = round(scroll.max_scroll_y - scroll.scroll_y)
        self.query_one("#more", Static).update(f"↓ {counted(below, 'more line')}" if below > 0 else "")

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
    DEFAULT_CSS = "DenyDialog VerticalScroll { max-height: 50vh; }"
    AUTO_FOCUS = "Input"

    def __init__(self, case: Case, note: str = "") -> None:
        effect = line("Write a note if you like, then press enter to reach the buttons.", "$muted")
        super().__init__(case, "Deny this request?", effect, {"Deny": Decision(approved=False)})
        self.note = Input(note, "A note for the agent", max_length=_LONGEST_NOTE, select_on_focus=False)

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self.note

    def answer(self, answer: Decision | None) -> None:
        super().answer(answer and replace(answer, note=self.note.value.strip() or None))
