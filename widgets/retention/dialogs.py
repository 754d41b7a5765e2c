"""Asking before something is destroyed."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from widgets.choice_dialog import ChoiceDialog

_MOST_LISTED = 8


class DestroyDialog(ChoiceDialog[bool]):
    DEFAULT_CSS = "DestroyDialog #doomed { margin-bottom: 1; text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, question: str, doomed: Sequence[Content], warning: str, verb: str) -> None:
        super().__init__(question, "No", {verb: True})
        self._doomed = list(doomed[:_MOST_LISTED])
        if len(doomed) > _MOST_LISTED:
            self._doomed.append(Content.styled(f"and {len(doomed) - _MOST_LISTED:,} more", "$muted"))
        self._warning = warning

    def compose_body(self) -> ComposeResult:
        yield Static(Content("\n").join(self._doomed), id="doomed")
        yield Static(Content.styled(self._warning, "$warning"))
