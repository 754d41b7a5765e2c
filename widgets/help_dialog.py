"""The keys that work here, by group."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from widgets.fields import Fields


class HelpDialog(ModalScreen[None]):
    DEFAULT_CSS = """
    HelpDialog {
        .heading { margin-top: 1; color: $primary; text-style: bold; }
        Fields { grid-columns: 14 1fr; }
        Fields .muted { text-style: bold; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,question_mark,q", "dismiss"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
    ]

    def __init__(self, about: str, groups: Mapping[str, Sequence[tuple[str, str]]]) -> None:
        super().__init__()
        self._about = about
        self._groups = groups

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = "Help"
            dialog.border_subtitle = "↑ ↓ scroll · esc closes"
            yield Static(Content(self._about))
            for group, rows in self._groups.items():
                yield Static(Content(group), classes="heading")
                yield Fields([(keys, Content(meaning)) for keys, meaning in rows])

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)
