"""One line: a section's views as tabs, and a summary at the right."""

from collections.abc import Mapping

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static


class ViewStrip(Widget):
    DEFAULT_CSS = """
    ViewStrip {
        layout: horizontal;
        height: 1;
        padding: 0 1;
        Static { width: auto; padding: 0 1; color: $muted; text-wrap: nowrap; text-overflow: ellipsis; }
        .view:hover { color: $foreground; }
        .view.-current { color: $foreground; background: $selection; text-style: bold underline; }
        .summary { width: 1fr; text-align: right; padding: 0 0 0 1; }
    }
    """

    class Picked(Message):
        def __init__(self, view: str) -> None:
            super().__init__()
            self.view = view

    def __init__(self, titles: Mapping[str, str | Content]) -> None:
        super().__init__()
        self._tabs = {view: Static(title, name=view, classes="view") for view, title in titles.items()}
        self.summary = Static(Content(), classes="summary")
        self._taken = sum(len(title) + 2 for title in titles.values()) + 3  # With all the padding.
        self.current = next(iter(titles))
        self.select(self.current)

    def compose(self) -> ComposeResult:
        yield from self._tabs.values()
        yield self.summary

    def select(self, view: str) -> None:
        self.current = view
        for name, tab in self._tabs.items():
            tab.set_class(name == view, "-current")

    def retitle(self, view: str, title: Content) -> None:
        if (old := str(self._tabs[view].content)) != title.plain:
            self._taken += len(title) - len(old)
            self._tabs[view].update(title)

    def room(self, width: int) -> int:
        """What is left for the summary, in a strip this wide."""
        return width - self._taken

    def neighbour(self, step: int) -> str:
        views = list(self._tabs)
        return views[(views.index(self.current) + step) % len(views)]

    def on_click(self, event: events.Click) -> None:
        if event.widget and event.widget.name:
            self.post_message(self.Picked(event.widget.name))
