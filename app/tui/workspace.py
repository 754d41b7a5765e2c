"""The frame around the sections. A new request is announced here, and never moves focus or layout."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.notifications import SeverityLevel
from textual.widget import Widget
from textual.widgets import Input, OptionList

from app.tui.actions import GENERAL, MOVES, Action, bindings
from app.tui.background import Job
from app.tui.section import NarrowTo, OpenSection, Section
from app.tui.sections import SECTIONS
from app.tui.sections.approvals.section import QUEUE, Approvals
from app.tui.sections.overview.inbox.notices import in_the_app, notices
from app.tui.session import Session
from app.tui.textual_internals import SparingScreen, is_being_removed
from app.tui.vault_commands import VAULT_COMMANDS
from app.tui.views import ViewsSection
from vault.model.display import printable
from vault.model.events import Event, EventType
from vault.model.views import SpaceSummary
from vault.operations.approvals import LIST_APPROVALS
from vault.operations.base import Nothing
from vault.operations.rules import RuleCounts
from vault.operations.status import SPACES, STATUS
from widgets.covered import Covered
from widgets.frame.space_picker import ALL_SPACES, SpacePicker, space_name
from widgets.help_dialog import HelpDialog
from widgets.key_bar import KeyBar
from widgets.top_bar import Jump, TopBar

_QUEUE_EVENTS = {kind for kind in EventType if kind.startswith("APPROVAL_")}
_LIST_MOVES = {"down": "cursor_down", "up": "cursor_up", "home": "first", "end": "last"}

# The function keys also work while a text field has the digits.
_JUMPS = tuple(
    Action("Go to", f"open('{kind.NAME}')", f"{number},f{number}", kind.TITLE, f"Open {kind.TITLE}", False)
    for number, kind in enumerate(SECTIONS, 1)
)


class Workspace(SparingScreen):
    AUTO_FOCUS = ""
    BLANK = True
    VERTICAL_BREAKPOINTS = [(0, "-short"), (26, "-tall")]
    ACTIONS = (*_JUMPS, *GENERAL, *(command.action for command in VAULT_COMMANDS), *MOVES)
    BINDINGS = bindings(ACTIONS)
    OPENS_ON = SECTIONS[0]

    def __init__(self, session: Session, vault_name: str) -> None:
        super().__init__()
        self.session = session
        self.section: Section = self.OPENS_ON(session)
        self._opened = {self.section.NAME: self.section}
        self._stores: list[SpaceSummary] = []
        self._problems: list[str] = []
        self._rules: RuleCounts | None = None
        self._bar = TopBar(
            {kind.NAME: kind.TITLE for kind in SECTIONS}, Approvals.NAME, "overview/vault", vault_name
        )
        self._queue_job = Job(self, self._load_queue)
        self._status_job = Job(self, self._load_status)

    def compose(self) -> ComposeResult:
        yield self._bar
        yield Covered(self.section, id="sections")
        yield KeyBar()

    def on_mount(self) -> None:
        self._enter_section()
        self._queue_job.start()
        self._status_job.start()
        self.set_interval(1, self._tick)

    @property
    def place(self) -> str:
        """What is on show, as `action_open` takes it."""
        section = self.section
        return f"{section.NAME}/{section.view.NAME}" if isinstance(section, ViewsSection) else section.NAME

    def actions(self) -> Iterator[tuple[Widget, Action]]:
        yield from self.section.actions()
        yield from ((self, action) for action in self.ACTIONS)

    def take(self, events: Sequence[Event]) -> None:
        if is_being_removed(self):
            return
        kinds = {event.type for event in events}
        if EventType.EVENTS_DROPPED in kinds:
            kinds = set(EventType)
        if kinds & _QUEUE_EVENTS:
            self._queue_job.start()
        if kinds - _QUEUE_EVENTS - {EventType.FACT_RETRIEVED, EventType.FEED_GREW}:
            self._status_job.start()
        if kinds & self.section.reloads_on and self.section.is_mounted:
            self.section.reload()

    def on_descendant_focus(self) -> None:
        self._show_waiting()

    def on_descendant_blur(self) -> None:
        """A section's keys need focus, which a widget loses when it is hidden."""
        if self.focused is None and self.app.app_focus and not is_being_removed(self):
            self.set_focus(self.section.main)

    async def on_jump_clicked(self, event: Jump.Clicked) -> None:
        await self.action_open(event.section)

    async def on_open_section(self, event: OpenSection) -> None:
        self.session.came_from = self.place
        await self.action_open(event.name, event.subject)

    async def on_narrow_to(self, event: NarrowTo) -> None:
        self._switch_to(event.space_id)
        await self.action_open("memories/memories")

    async def action_open(self, place: str, subject: str | None = None) -> None:
        # Whoever opens Approvals has most likely been called by a request.
        name, _, view = (place := QUEUE if place == Approvals.NAME else place).partition("/")
        if place == self.section.NAME and subject is None:
            return
        if name not in self._opened:
            self._opened[name] = next(kind for kind in SECTIONS if name == kind.NAME)(self.session)
            self._opened[name].display = False
            await self.query_one("#sections").mount(self._opened[name])
        if view or subject is not None:
            await self._opened[name].open_view(view or None)
        if is_being_removed(self):
            return
        self.section.leave()
        self.section.display = False
        self.section = self._opened[name]
        if subject is not None:
            self.section.point_at(subject)
        self._enter_section()

    async def action_move(self, direction: str) -> None:
        if isinstance(self.focused, Input):
            self.set_focus(self.section.main)
        elif isinstance(self.focused, OptionList):
            await self.focused.run_action(_LIST_MOVES[direction])
        elif self.focused:
            getattr(self.focused, f"scroll_{direction}")(animate=False)

    def action_help(self) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for _, action in self.actions():
            groups.setdefault(action.group, []).append((action.spelled_keys or "in ctrl+p", action.help))
        self.app.push_screen(HelpDialog(self.section.about, groups))

    def action_switch_space(self) -> None:
        self.app.push_screen(SpacePicker(self._stores, self.session.space), self._switch_to)

    def show_running(self, tasks: Sequence[str]) -> None:
        self._bar.show_running(tasks)

    def _switch_to(self, space_id: str | None) -> None:
        if space_id is not None:
            self.session.space = next((store for store in self._stores if store.id == space_id), None)
            self._show_space()
            self.section.reload()

    def _show_space(self) -> None:
        chosen = self.session.space
        count = sum(store.memories for store in self._stores if chosen is None or store.id == chosen.id)
        self._bar.show_space(space_name(chosen), count, is_narrowed=chosen is not None)

    def _enter_section(self) -> None:
        self.section.display = True
        self.set_focus(self.section.main)
        self._bar.show_current(self.section.NAME)
        self._show_waiting()
        self.section.reload()

    def _show_waiting(self) -> None:
        key = None if self.place == QUEUE else f"F{SECTIONS.index(Approvals) + 1}"
        self._bar.show_waiting(self.session.queue, key)

    def _tick(self) -> None:
        self.section.tick()
        if any(request.expires_at <= self.session.clock() for request in self.session.queue):
            self._queue_job.start()

    async def _load_queue(self) -> None:
        waiting = (await self.session.call(LIST_APPROVALS, Nothing())).approvals
        known = {request.id for request in self.session.queue}
        self.session.queue = sorted(waiting, key=lambda request: request.requested_at)
        if any(request.id not in known for request in waiting):
            self.app.bell()
            if not self.is_active:
                self.notify("A new request is waiting in Approvals.", severity="warning")
        self._show_waiting()
        self.section.queue_changed()

    async def _load_status(self) -> None:
        status = await self.session.call(STATUS, Nothing())
        spaces = (await self.session.call(SPACES, Nothing())).spaces
        self._stores = [space for space in spaces if space.kind == "store"]
        chosen = self.session.space
        if chosen and all(store.id != chosen.id for store in self._stores):
            self._switch_to(ALL_SPACES)
        self._show_space()
        warnings = list(
            map(in_the_app, [*status.problems, *(status.capture.notes if status.capture else [])])
        )
        new = [warning for warning in warnings if warning not in self._problems]
        for text, warns in notices(new, status.rules, self._rules):
            severity: SeverityLevel = "warning" if warns else "information"
            self.notify(printable(text), severity=severity, timeout=10, markup=False)
        self._problems, self._rules = warnings, status.rules
        self._bar.show_problems(status.problems)
        self.session.problems = status.problems
        self.session.sync_url = status.sync.url if status.sync else None
