"""The two lines above every section. Their height never changes, so nothing moves under the pointer."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from vault.model.approvals import Approval
from vault.model.display import counted
from widgets.text import line

_BRAND = "◆ Lockleaf"
_SPACE_CELLS = 20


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


class _SpaceButton(Static):
    ALLOW_SELECT = False

    async def on_click(self) -> None:
        await self.run_action("screen.switch_space")


class TopBar(Widget):
    DEFAULT_CSS = """
    TopBar {
        height: 2;
        Static { width: auto; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
        Horizontal { height: 1; }
        #tabs { background: $surface; }
        #tabs Jump { color: $muted; }
        #tabs Jump:hover { color: $foreground; }
        #tabs Jump.-current { background: $primary; color: $background; text-style: bold; }
        #brand { color: $primary; text-style: bold; margin-right: 1; }
        #vault-name { width: 1fr; text-align: right; color: $muted; }
        #waiting { width: 1fr; color: $muted; }
        #waiting.-waiting { background: $pending 15%; color: $pending; }
        #running-tasks { display: none; color: $secondary; max-width: 24; }
        #problems { display: none; color: $error; text-style: bold; max-width: 20; }
        _SpaceButton:hover { background: $panel; }
    }
    """

    def __init__(
        self, titles: dict[str, str], approvals_section: str, problems_place: str, vault_name: str
    ) -> None:
        super().__init__()
        self._labels = {name: f"{number} {title}" for number, (name, title) in enumerate(titles.items(), 1)}
        self._vault_name = vault_name
        self._approvals_section = approvals_section
        self._problems_place = problems_place

    def compose(self) -> ComposeResult:
        with Horizontal(id="tabs"):
            yield Static(_BRAND, id="brand")
            for section, label in self._labels.items():
                yield Jump(section, Content(label), id=f"tab-{section}")
            yield Static(line(self._vault_name), id="vault-name")
        with Horizontal():
            yield Jump(self._approvals_section, Content(), id="waiting")
            yield Static(id="running-tasks")
            yield Jump(self._problems_place, Content(), id="problems")
            yield _SpaceButton()

    def on_resize(self, event: events.Resize) -> None:
        """The tabs come first. The names beside them show where there is room."""
        spare = event.size.width - sum(len(label) + 2 for label in self._labels.values()) - len(_BRAND) - 3
        self.query_one("#brand").display = spare >= 0
        self.query_one("#vault-name").display = spare >= len(self._vault_name) + 2

    def show_current(self, section: str) -> None:
        for tab in self.query(Jump):
            tab.set_class(tab.id == f"tab-{section}", "-current")

    def show_space(self, name: str, memories: int, *, is_narrowed: bool) -> None:
        shown = line(name, "bold $primary" if is_narrowed else "").truncate(_SPACE_CELLS, ellipsis=True)
        count = f" · {counted(memories, 'memory', 'memories')}"
        self.query_one(_SpaceButton).update(Content.assemble(("^s ", "$primary"), shown, (count, "$muted")))

    def show_running(self, tasks: Sequence[str]) -> None:
        running = self.query_one("#running-tasks", Static)
        running.display = bool(tasks)
        running.update(line(f"◌ {', '.join(tasks)}…"))

    def show_problems(self, problems: Sequence[str]) -> None:
        """Shows the subject that each problem begins with. A click leads to them in full."""
        sign = self.query_one("#problems", Jump)
        sign.display = bool(problems)
        sign.update(line(f"! {', '.join(problem.partition(':')[0] for problem in problems)}"))

    def show_waiting(self, queue: Sequence[Approval], key: str | None) -> None:
        """Shows the waiting requests. `key` leads to the queue, unless the person is already there."""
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
