"""The base of the actions on a memory. Each acts on the one it was opened with, wherever the cursor is."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from app.tui.background import Job, if_confirmed
from app.tui.list_view import ListView
from vault.model.views import Memory
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.memories.dialogs import ConfirmDialog, MemoryPicker


class MemoryActions:
    def __init__(self, view: ListView[Any]) -> None:
        self.view = view
        self.session = view.session

    def form(
        self,
        title: str,
        entries: Sequence[FormField],
        verb: str,
        submit: Callable[[Values], Awaitable[object]],
        note: str = "",
        then: Callable[[Values], None] = lambda values: None,
    ) -> None:
        if self._may_open():
            dialog = FormDialog(title, entries, verb, submit=submit, note=note)
            self.view.app.push_screen(dialog, lambda values: then(values) if values else None)

    def confirm(
        self, question: str, memory: Memory | str, effect: str, yes: str, work: Callable[[], Awaitable[None]]
    ) -> None:
        if self._may_open():
            dialog = ConfirmDialog(question, memory if isinstance(memory, str) else memory.text, effect, yes)
            self.view.app.push_screen(dialog, if_confirmed(self.view, work))

    def choose(self, dialog: MemoryPicker, work: Callable[[str], Awaitable[None]]) -> None:
        if self._may_open():
            self.view.app.push_screen(
                dialog, lambda key: Job(self.view, partial(work, key)).start() if key else None
            )

    def _may_open(self) -> bool:
        """Two quick keys open one dialog."""
        return self.view.screen.is_active and self.view.is_on_show
