"""A line that names a section's views, with the state of the one on show at its right."""

from collections.abc import Mapping

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Static


class ViewTab(Static):
    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, view: str) -> None:
            super().__init__()
            self.view = view

    def on_click(self) -> None:
        self.post_message(self.Clicked(self.name or ""))


class ViewTabs(Horizontal):
    DEFAULT_CSS = """
    ViewTabs {
        height: 1;
        padding: 0 1;
        Static { width: auto; padding: 0 1; color: $muted; text-wrap: nowrap; text-overflow: ellipsis; }
        ViewTab:hover { color: $foreground; }
        ViewTab.-current { background: $selection; color: $foreground; text-style: bold underline; }
        .state { width: 1fr; text-align: right; }
    }
    """

    def __init__(self, labels: Mapping[str, tuple[str, str]]) -> None:
        """Each view's key and title."""
        super().__init__()
        self._tabs = [
            ViewTab(Content.assemble((key, "bold $primary"), f" {title}"), name=view)
            for view, (key, title) in labels.items()
        ]
        self._state = Static(classes="state")

    def compose(self) -> ComposeResult:
        yield from self._tabs
        yield self._state

    def show(self, current: str, state: Content) -> None:
        for tab in self._tabs:
            tab.set_class(tab.name == current, "-current")
        self._state.update(state)
