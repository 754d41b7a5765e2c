"""The question before a draft is thrown away."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widgets import Static

from widgets.choice_dialog import ChoiceDialog
from widgets.text import line


class DiscardDialog(ChoiceDialog[bool]):
    def __init__(self, question: str, yes: str, drafts: Sequence[str] = ()) -> None:
        super().__init__(question, "No, keep editing", {yes: True})
        self._drafts = drafts

    def compose_body(self) -> ComposeResult:
        for title in self._drafts:
            yield Static(line(title, "bold"))
        yield Static("What you typed has not been saved, and would be lost.")
