"""Switches between the views, and passes each action to the one on show."""

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.events import DescendantFocus

from app.tui.actions import Action, bindings
from app.tui.section import Section
from app.tui.sections.audit.events import EventsView
from app.tui.sections.audit.log import LogView
from app.tui.sections.audit.policy import PolicyView
from app.tui.sections.audit.view import View
from app.tui.session import Session
from vault.model.events import EventType
from widgets.view_strip import ViewStrip

_VIEWS: dict[str, type[View]] = {"log": LogView, "events": EventsView, "policy": PolicyView}
_GROUP = "Audit"


class Audit(Section):
    NAME = "audit"
    TITLE = "Audit"
    ABOUT = (
        "The tamper-evident record of who asked for what, the keeper's events as they happen, and the "
        "policy. A filter takes words, and event:, agent:, memory:, since: and until:. Enter on an entry "
        "opens its memory."
    )
    ACTIONS = (
        *(
            Action(_GROUP, f"view('{name}')", view.KEY, view.TITLE, f"Show the {view.TITLE.lower()}", False)
            for name, view in _VIEWS.items()
        ),
        Action(_GROUP, "do('filter')", "slash", "Filter", "Filter the log or the events", priority=True),
        Action(_GROUP, "do('clear')", "escape", "Clear", "Clear the filter"),
        Action(_GROUP, "do('verify')", "v", "Verify chain", "Check the whole audit log again"),
        Action(_GROUP, "do('pause')", "space", "Pause", "Hold the live events still"),
        Action(_GROUP, "do('resume')", "space", "Resume", "Follow the live events again"),
        Action(_GROUP, "do('edit')", "i,enter", "Edit", "Edit the policy", priority=True),
        Action(_GROUP, "do('apply')", "ctrl+s", "Apply", "See what your edits change, then apply them"),
        Action(_GROUP, "do('stop')", "escape", "Stop editing", "Leave the editor; your edits are kept"),
        Action(_GROUP, "do('discard')", "u", "Discard edits", "Go back to the policy in force"),
    )
    BINDINGS = bindings(ACTIONS)
    FIRST_FOCUS = ".-main"
    RELOAD_ON = frozenset(EventType)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tabs = ViewStrip(
            {
                name: Content.assemble((view.KEY, "bold $primary"), f" {view.TITLE}")
                for name, view in _VIEWS.items()
            }
        )
        self._current = "log"
        self._opened = {self._current: _VIEWS[self._current](session)}
        self._view.main.add_class("-main")

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self._view

    @property
    def _view(self) -> View:
        return self._opened[self._current]

    def reload(self) -> None:
        self._view.reload()

    def tick(self) -> None:
        self._view.tick()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "do" or self._view.offers(str(parameters[0]))

    async def action_do(self, action: str) -> None:
        await self._view.run_action(action)

    async def action_view(self, name: str) -> None:
        if name not in self._opened:
            view = _VIEWS[name](self.session)
            view.display = False
            await self.mount(view)
            self._opened[name] = view
        self._current = name
        for view in self._opened.values():
            view.display = view is self._view
            view.main.set_class(view is self._view, "-main")
        self.screen.set_focus(self._view.main)
        self._show_state()
        self.reload()

    async def on_view_strip_picked(self, event: ViewStrip.Picked) -> None:
        await self.action_view(event.view)

    @on(View.Changed)
    @on(DescendantFocus)
    def _show_state(self) -> None:
        self._tabs.select(self._current)
        self._tabs.summary.update(self._view.state)
        self.refresh_bindings()
