"""The two lines above every section. Their height never changes, so nothing moves under the pointer."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from vault.model.approvals import Approval
from widgets.text import counted, line


class Jump(Static):
    """Text that leads to a section when clicked. It never takes focus."""

    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, section: str) -> None:
            super().__init__()
            self.section = section

    def __init__(self, section: str, text: Content, *, id: str) -> None:
        super().__init__(text, id=id)
        self._section = section

    def on_click(self) -> None:
        self.post_message(self.Clicked(self._section))


class TopBar(Widget):
    DEFAULT_CSS = """
    TopBar {
        height: 2;
        Static { width: auto; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
        Horizontal { height: 1; background: $surface; }
        Horizontal Jump { color: $muted; }
        Horizontal Jump:hover { color: $foreground; }
        Horizontal Jump.-current { background: $primary; color: $background; text-style: bold; }
        #brand { color: $primary; text-style: bold; margin-right: 1; }
        #summary { width: 1fr; text-align: right; color: $muted; }
        #waiting { width: 1fr; color: $muted; }
        #waiting.-waiting { background: $pending 15%; color: $pending; }
    }
    """

    def __init__(self, titles: dict[str, str], approvals_section: str) -> None:
        super().__init__()
        self._titles = titles
        self._approvals_section = approvals_section

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Static("◆ Lockleaf", id="brand")
            for number, (section, title) in enumerate(self._titles.items(), 1):
                yield Jump(section, Content(f"{number} {title}"), id=f"tab-{section}")
            yield Static(id="summary")
        yield Jump(self._approvals_section, Content(), id="waiting")

    def show_current(self, section: str) -> None:
        for tab in self.query(Jump):
            tab.set_class(tab.id == f"tab-{section}", "-current")

    def show_summary(self, summary: str) -> None:
        self.query_one("#summary", Static).update(line(summary))

    def show_waiting(self, queue: Sequence[Approval], key: str | None) -> None:
        """`key` leads to the queue, unless the person is already there."""
        banner = self.query_one("#waiting", Jump)
        banner.set_class(bool(queue), "-waiting")
        if not queue:
            banner.update("○ No requests are waiting")
            return
        newest = max(queue, key=lambda request: request.requested_at)
        banner.update(
            Content.assemble(
                (f"● {counted(len(queue), 'request', 'requests')} waiting", "bold"),
                f" · {key} to review · " if key else " · ",
                line(f"{newest.agent} asks for {newest.title}"),
            )
        )
