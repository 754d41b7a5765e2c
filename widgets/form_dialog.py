"""A form: labelled fields in, a dict of what was entered out, or None if it was cancelled.

    FormDialog("Extend", [Entry("by", "By", "30d")], "Extend", submit=extend)

`submit` is awaited with the values while the form stays open. If it raises a `VaultError` or a
`ValueError`, the form shows why, and nothing that was typed is lost. Text that was typed for
`submit` is a draft, which is not thrown away unasked.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import ValidationError
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Select, Static, TextArea

from vault.errors import VaultError
from vault.model.vocabulary import Level
from widgets import text
from widgets.discard_dialog import DiscardDialog
from widgets.path_input import PathInput

Values = dict[str, str]


class _WholePaste(Input):
    """An `Input` keeps only a paste's first line. This drops just one final line ending."""

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default().stop()
        # A terminal pastes each line break as a carriage return.
        pasted = event.text.replace("\r\n", "\n").replace("\r", "\n")
        self.replace(pasted.removesuffix("\n"), *self.selection)


@dataclass(frozen=True)
class FormField:
    """One field: a line of text, a text area if `lines` is above 1, or a select if there are `choices`."""

    name: str
    label: str
    value: str = ""
    placeholder: str = ""
    choices: Mapping[str, str] | None = None
    """Each value, and how it reads."""
    lines: int = 1
    required: bool = False
    masked: bool = False
    """For a passphrase: it is not shown, and keeps its spaces."""
    whole_paste: bool = False
    """For a masked value that may have several lines, such as a private key."""
    is_path: bool = False
    """It completes as one types."""
    secret: bool = False
    """For a secret that is shown as it is typed."""

    def widget(self) -> Input | TextArea | Select[str]:
        if self.choices:
            options = [(text.line(label), value) for value, label in self.choices.items()]
            chosen = self.value if self.value in self.choices else options[0][1]
            return Select(options, value=chosen, allow_blank=False, compact=True, id=self.name)
        if self.lines == 1:
            kind = _WholePaste if self.whole_paste else PathInput if self.is_path else Input
            return kind(self.value, self.placeholder, password=self.masked, compact=True, id=self.name)
        area = TextArea(
            self.value, placeholder=self.placeholder, compact=True, highlight_cursor_line=False, id=self.name
        )
        area.styles.height = self.lines
        return area


class FormDialog(ModalScreen[Values | None]):
    DEFAULT_CSS = """
    FormDialog {
        #entries { height: auto; max-height: 15; }
        .entry { height: auto; margin-bottom: 1; }
        &.-dense .entry { margin-bottom: 0; }
        .entry > Static { width: 12; }
        .entry > Input, .entry > TextArea, .entry > Select { width: 1fr; }
        .entry > TextArea { padding: 0; }
        .entry:focus-within > Static { text-style: bold; }
        #note { margin-bottom: 1; }
        #problem { color: $error; display: none; max-height: 4; }
    }
    """
    AUTO_FOCUS = ".entry > Input, .entry > TextArea, .entry > Select"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel"), Binding("ctrl+o", "submit")]

    @dataclass
    class Opened(Message):
        form: "FormDialog"

    def __init__(
        self,
        title: str,
        entries: Sequence[FormField],
        verb: str = "Save",
        *,
        submit: Callable[[Values], Awaitable[object]] | None = None,
        note: str = "",
        is_draft: bool = True,
    ) -> None:
        is_tall = sum(entry.lines + 1 for entry in entries) > 15
        super().__init__(classes="-dense" if is_tall else None)
        self.heading, self._verb, self._note, self._submit = title, verb, note, submit
        self._entries = [(entry, entry.widget()) for entry in entries]
        self._problem = Static(id="problem")
        self._busy = False
        self._accepted: Values | None = None
        self._is_draft = is_draft and submit is not None
        self._at_first: Values = {}

    @property
    def identity(self) -> int:
        """The same for the same form about the same thing. It holds none of the text."""
        texts = [(entry.name, entry.value) for entry, _ in self._entries if not entry.choices]
        return hash((self.heading, *texts))

    @property
    def values(self) -> Values:
        values: Values = {}
        for entry, field in self._entries:
            typed = field.text if isinstance(field, TextArea) else str(field.value)
            values[entry.name] = typed if entry.masked or entry.lines > 1 else typed.strip()
        return values

    @property
    def is_edited(self) -> bool:
        if not self._is_draft or self._accepted is not None or not self._at_first:
            return False
        now = self.values
        return any(now[e.name] != self._at_first[e.name] for e, _ in self._entries if not e.choices)

    @property
    def is_in_use(self) -> bool:
        return self._busy or self.is_edited

    @property
    def is_secret(self) -> bool:
        is_hidden = any(entry.masked or entry.secret for entry, _ in self._entries)
        return is_hidden or self.values.get("level") == Level.SECRET

    def fill(self, values: Values) -> None:
        for entry, field in self._entries:
            if isinstance(field, TextArea):
                field.text = values[entry.name]
                field.move_cursor(field.document.end)
            elif not entry.choices or values.get(entry.name) in entry.choices:
                field.value = values[entry.name]

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = text.line(self.heading)
            key = "enter" if all(isinstance(field, Input) for _, field in self._entries) else "ctrl+o"
            dialog.border_subtitle = f"tab next · {key} {self._verb.lower()} · esc cancels"
            if self._note:
                yield Static(text.block(self._note), id="note", classes="muted")
            with VerticalScroll(id="entries", can_focus=False):
                for entry, field in self._entries:
                    with Horizontal(classes="entry"):
                        yield Static(Content(entry.label), classes="muted")
                        yield field
            yield self._problem
            with Horizontal(classes="buttons"):
                yield Button(self._verb, id="submit", compact=True)
                yield Button("Cancel", id="cancel", compact=True)

    def on_mount(self) -> None:
        self._at_first = self.values
        self.post_message(self.Opened(self))

    def on_screen_resume(self) -> None:
        """It may have been covered or set aside while `submit` ran."""
        if self._accepted is not None and self.is_active:
            self.dismiss(self._accepted)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_submit()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        if event.button.id == "submit":
            self.action_submit()
        else:
            self.action_cancel()

    def action_cancel(self) -> None:
        if self._busy or not self.is_active:
            return
        if self.is_edited:
            self.app.push_screen(DiscardDialog("Discard this draft?", "Discard"), self._discard)
        else:
            self.dismiss(None)

    def _discard(self, yes: bool | None) -> None:
        if yes and self.is_active:
            self.dismiss(None)

    def action_submit(self) -> None:
        if self._busy or not self.is_active:
            return
        values = self.values
        for entry, field in self._entries:
            if entry.required and not values[entry.name].strip():
                self._complain(f"{entry.label} can't be empty.")
                field.focus()
                return
        self._busy = True
        self.run_worker(self._carry_out(values))

    async def _carry_out(self, values: Values) -> None:
        try:
            if self._submit:
                await self._submit(values)
        except VaultError as error:
            self._complain(error.message)
        except ValidationError as error:
            first = error.errors()[0]
            where = f"{first['loc'][0]}: " if first["loc"] else ""
            self._complain(where + first["msg"].removeprefix("Value error, "))
        except ValueError as error:
            self._complain(str(error))
        else:
            self._accepted = values
            self.on_screen_resume()
        finally:
            self._busy = False

    def _complain(self, problem: str) -> None:
        self._problem.update(text.block(f"✗ {problem}"))
        self._problem.display = True
