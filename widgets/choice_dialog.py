"""A question whose answer matters. No run of ordinary typing can say yes to it.

It starts on "no". Only an arrow key or the mouse leaves "no", and only once the dialog has been on screen
for a moment: Tab and Enter, or an arrow and Enter, are also how people complete a command in a shell.
A letter means that the person is typing elsewhere, and answers no, as Escape does.
"""

from collections.abc import Mapping
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Input

AnswerT = TypeVar("AnswerT")

ARMING_SECONDS = 0.6


class ChoiceDialog(ModalScreen[AnswerT | None], Generic[AnswerT]):
    """A question with buttons. Dismissed with the chosen answer, or with None for no."""

    AUTO_FOCUS = "#no"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "decline"),
        Binding("left", "step(-1)"),
        Binding("right", "step(1)"),
        Binding("tab,shift+tab", "leave_field"),
    ]

    def __init__(self, question: str, no: str, answers: Mapping[str, AnswerT]) -> None:
        super().__init__()
        self._question = question
        self._no = no
        self._answers = answers
        self._answered = False

    def compose_body(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = self._question
            dialog.border_subtitle = "← → choose · enter confirms · esc cancels"
            yield from self.compose_body()
            with Horizontal(classes="buttons"):
                yield Button(self._no, id="no", compact=True)
                for label in self._answers:
                    yield Button(label, name=label, classes="yes", disabled=True, compact=True)

    def on_mount(self) -> None:
        self.set_timer(ARMING_SECONDS, lambda: self.query(".yes").set(disabled=False))

    def on_key(self, event: events.Key) -> None:
        if event.is_printable and not isinstance(self.focused, Input):
            event.stop()
            self.action_decline()

    def on_input_submitted(self) -> None:
        self.action_leave_field()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.answer(self._answers.get(event.button.name or ""))

    def action_leave_field(self) -> None:
        self.set_focus(self.query_one("#no"))

    def action_step(self, step: int) -> None:
        buttons = [button for button in self.query(Button) if not button.disabled]
        place = next((place for place, button in enumerate(buttons) if button is self.focused), 0)
        self.set_focus(buttons[max(0, min(place + step, len(buttons) - 1))])

    def action_decline(self) -> None:
        self.answer(None)

    def answer(self, answer: AnswerT | None) -> None:
        # Keys that were already on their way must not answer twice.
        if not self._answered and self.is_active:
            self._answered = True
            self.dismiss(answer)
