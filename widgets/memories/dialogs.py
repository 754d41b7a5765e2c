"""Choosing a memory, and confirming what is done to one."""

from collections.abc import Awaitable, Callable, Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from vault.errors import VaultError
from widgets.choice_dialog import ChoiceDialog
from widgets.line_table import Column, LineTable
from widgets.text import line

Rows = Mapping[str, Content]
RowSearch = Callable[[str], Awaitable[Rows]]


class ConfirmDialog(ChoiceDialog[bool]):
    """A yes-or-no question that names its subject and the effect."""

    DEFAULT_CSS = "ConfirmDialog #subject { max-height: 6; margin-bottom: 1; }"

    def __init__(self, question: str, subject: str, effect: str, yes: str) -> None:
        super().__init__(question, "No, go back", {yes: True})
        self._subject, self._effect = subject, effect

    def compose_body(self) -> ComposeResult:
        yield Static(line(self._subject, "bold"), id="subject")
        yield Static(line(self._effect), classes="muted")


def search_among(rows: Rows) -> RowSearch:
    async def find(words: str) -> Rows:
        return {key: row for key, row in rows.items() if words.casefold() in row.plain.casefold()}

    return find


class MemoryPicker(ModalScreen[str | None]):
    """A search field over rows. Dismissed with the key of the chosen one."""

    DEFAULT_CSS = """
    MemoryPicker {
        .dialog { height: 20; }
    }
    """
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss"), ("down", "move(1)"), ("up", "move(-1)")]

    def __init__(self, title: str, find: RowSearch, placeholder: str = "Type to narrow the list") -> None:
        super().__init__()
        self._title, self._find = title, find
        self._words = Input(placeholder=placeholder, max_length=500, compact=True)
        self._rows = LineTable[tuple[str, Content]](
            [Column("", lambda row, _: row[1], share=1)], lambda row: row[0], id="choices"
        )
        self._rows.can_focus = False
        self._rows.remove_class("pane")
        self._remark = Static(classes="muted")
        self._shown_for: str | None = None
        self._searching = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = self._title
            dialog.border_subtitle = "↑ ↓ choose · enter confirms · esc cancels"
            yield from (self._words, self._remark, self._rows)

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        if not self._searching:
            self._searching = True
            self.run_worker(self._search(), group="job")

    def on_input_submitted(self) -> None:
        # Rows found for earlier words are not what the person means.
        if not self._searching and self._rows.current and self.is_active:
            self.dismiss(self._rows.current[0])

    def on_line_table_chosen(self) -> None:
        self.on_input_submitted()

    def action_move(self, step: int) -> None:
        self._rows.action_step(step)

    async def _search(self) -> None:
        while (words := self._words.value.strip()) != self._shown_for:
            try:
                rows, remark = await self._find(words), "Nothing matches."
            except VaultError as error:
                rows, remark = {}, error.message
            self._shown_for = words
            self._rows.show(list(rows.items()), from_top=True)
            self._remark.update(line(remark))
            self._remark.display = not rows
        self._searching = False
