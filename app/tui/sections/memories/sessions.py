"""The Sessions view: past conversations with coding clients, to search, read and forget."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from app.connect.capture import turn_on
from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_view import Done, ListView
from app.tui.sections.memories import session_text
from app.tui.sections.memories.capture_bar import CaptureBar
from app.tui.sections.memories.session_text import Row
from app.tui.session import Session
from vault.model.display import counted
from vault.model.events import EventType
from vault.operations.base import Nothing
from vault.operations.capture import CAPTURED_CLIENTS
from vault.operations.memory import FORGET, UNDO, OneOrMore
from vault.operations.projects import LIST_PROJECTS
from vault.operations.sessions import (
    BROWSE_SESSIONS,
    LIST_ERASED_SESSIONS,
    NO_PROJECT,
    READ_SESSION,
    READMIT_SESSION,
    BrowsedSession,
    BrowseSessions,
    ErasedSession,
    OneSession,
    ReadSession,
    SessionPage,
)
from widgets.detail_pane import Part
from widgets.form_dialog import FormField
from widgets.line_table import Column
from widgets.text import line
from widgets.times import relative

_STATES = {"": "Kept", "forgotten": "Forgotten in the last 7 days", "erased": "Erased"}
_TICKS_A_LOOK = 2

_action = partial(Action, "Sessions")


class SessionsView(ListView[Row]):
    DEFAULT_CSS = """
    SessionsView {
        &.-zoomed CaptureBar { display: none; }
        &.-wide .panes > LineTable { width: 4fr; }
    }
    """
    NAME = "sessions"
    TITLE = "Sessions"
    ABOUT = "Your conversations with coding clients, newest first, with credentials masked."
    SEARCH = "Search what was said, run or changed"
    DETAIL = "Session"
    ACTIONS = (
        _action("open", "enter", "Read", "Read the whole session, from the passage that was found"),
        _action("stop_reading", "q", "Back", "Go back to the list; so does esc"),
        _action("turn_page(1)", "n", "Next page", "Read the next page"),
        _action("turn_page(-1)", "p", "Previous", "Read the page before"),
        _action("forget", "d", "Forget", "Hide the session, and erase it in 7 days"),
        _action("bring_back", "r", "Bring back", "Restore a forgotten session, or readmit an erased one"),
        _action("capture", "c", "Capture on", "Turn capture on for the clients that are found", False),
        _action("stop_capture", "C", "Capture off", "Turn capture off; the sessions stay", False),
    )
    LACKS = frozenset({"graph"})
    RELOAD_ON = frozenset({EventType.FACT_CHANGED, EventType.GRAPH_CHANGED, EventType.GC_RUN})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._capture = CaptureBar(session)
        self._projects: dict[str, str] = {}
        self._short: dict[str, str] = {}
        self._asked: ReadSession | None = None
        self.page: SessionPage | None = None
        """What is being read."""
        self._reading = Job(self, self._read)

    def compose(self) -> ComposeResult:
        yield self._capture
        yield from super().compose()

    def columns(self) -> Sequence[Column[Row]]:
        def age(row: Row, _: int) -> Content:
            at = row.at if isinstance(row, BrowsedSession) else row.erased_at
            return line(relative(at, self.session.clock()).removesuffix(" ago"), "$muted")

        def field(name: str, style: str, row: Row, width: int) -> Content:
            text = getattr(row, name, "")
            # A folder's end says more than its start.
            return line(f"…{text[1 - width :]}" if len(text) > width and "/" in text else text, style)

        return [
            Column("Session", lambda row, _: session_text.headline(row, self.words, self._short), share=1),
            Column("Project", partial(field, "place", "$muted"), width=12, needs=60),
            Column("Client", partial(field, "client", "$agent"), width=11, needs=72),
            Column("Age", age, width=10, right=True),
        ]

    def key(self, item: Row) -> str:
        return item.id

    def text(self, item: Row) -> str:
        if self.page:
            said = self.page.utterances
            return "\n\n".join(f"{each.speaker}: " + "\n\n".join(each.passages) for each in said)
        return item.passage or item.title if isinstance(item, BrowsedSession) else item.id

    async def fetch(self, limit: int, cursor: str | None) -> tuple[Sequence[Row], str | None]:
        state, space = self.filters.get("state"), self.session.space
        if state == "erased":
            erased = (await self.session.call(LIST_ERASED_SESSIONS, Nothing())).sessions
            return [each for each in erased if self.words in each.id], None
        request = BrowseSessions(
            query=self.words or None,
            client=self.filters.get("client"),
            project=self.filters.get("project"),
            space=space.id if space else None,
            forgotten=state == "forgotten",
            limit=limit,
            cursor=cursor,
        )
        page = await self.session.call(BROWSE_SESSIONS, request)
        earlier = [row for row in self.pager.items.values() if cursor and isinstance(row, BrowsedSession)]
        self._short = session_text.shortened(row.title for row in (*earlier, *page.sessions))
        return page.sessions, page.next_cursor

    async def find(self, key: str) -> Row | None:
        found = (await self.session.call(BROWSE_SESSIONS, BrowseSessions(id=key))).sessions
        return next(iter(found), None)

    def detail(self, item: Row) -> Sequence[Part]:
        now = self.session.clock()
        if self.page and self._asked and self._asked.id == item.id and isinstance(item, BrowsedSession):
            return list(session_text.transcript(item, self.page, self.words, now))
        return session_text.summary(item, self.words, now)

    async def full_detail(self, item: Row) -> Sequence[Part] | None:
        whole = None if self._asked or _is_gone(item) else await self.find(item.id)
        if self._asked or not isinstance(whole, BrowsedSession):
            return None
        return [*self.detail(item), *session_text.ends(whole)]

    def nothing(self) -> tuple[str, str]:
        return "No sessions here yet", "Press `c` to capture your coding sessions, past and future."

    async def filter_fields(self) -> Sequence[FormField]:
        projects = (await self.session.call(LIST_PROJECTS, Nothing())).projects
        self._projects = {each.id: each.name for each in projects} | {NO_PROJECT: "No project"}
        return [
            FormField("client", "Client", choices={"": "Any"} | {each: each for each in CAPTURED_CLIENTS}),
            FormField("project", "Project", choices={"": "Any"} | self._projects),
            FormField("state", "State", choices=_STATES),
        ]

    def filter_words(self) -> str:
        return " · ".join(self._projects.get(value, value) for value in self.filters.values())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        row = self.current
        if action == "turn_page":
            return bool(
                self.page and (self.page.end < self.page.total if parameters == (1,) else self.page.start)
            )
        if action in ("open", "zoom", "forget", "file"):
            return row is not None and not _is_gone(row) and not (action == "open" and self._asked)
        if action == "stop_reading":
            return self._asked is not None
        if action == "bring_back":
            return row is not None and _is_gone(row)
        if action in ("filter", "mark") and self._asked:
            return False
        return super().check_action(action, parameters)

    def reload(self) -> None:
        self._capture.look()
        super().reload()

    def point_at(self, subject: str) -> None:
        self.zoom(False)
        super().point_at(subject)

    def tick(self) -> None:
        super().tick()
        # Capture publishes no event, and asking for its state doesn't keep the vault from locking.
        if self._ticks % _TICKS_A_LOOK == 0:
            self._capture.look()

    def on_capture_bar_progressed(self) -> None:
        self.reload()

    def zoom(self, is_zoomed: bool) -> None:
        """The zoomed detail is the reader."""
        row = self.current
        super().zoom(is_zoomed)
        if is_zoomed and isinstance(row, BrowsedSession):
            self._asked = ReadSession(id=row.id, at=row.passage_at, query=self.words or None)
            self._reading.start()
        elif self._asked:
            self._asked = None
            self._turn_to(None)

    def action_stop_reading(self) -> None:
        self.zoom(False)

    def action_turn_page(self, step: int) -> None:
        if self.page and self._asked:
            self._asked = ReadSession(
                id=self._asked.id, start=self.page.end if step > 0 else self.page.previous
            )
            self._reading.start()

    async def _read(self) -> None:
        if asked := self._asked:
            page = await self.session.call(READ_SESSION, asked)
            if asked is self._asked:
                self._turn_to(page)

    def _turn_to(self, page: SessionPage | None) -> None:
        self.page, row = page, self.current
        self.pane.border_title = self.DETAIL
        if page and isinstance(row, BrowsedSession):
            title = line(" ".join(row.title.split())).truncate(44, ellipsis=True)
            self.pane.border_title = title + f" · {page.start + 1:,}-{page.end:,} of {page.total:,}"
        self.pane.show(())
        self.redraw()

    def action_forget(self) -> None:
        self.zoom(False)
        self.act(self._forget, removes=True)

    async def _forget(self, rows: list[Row]) -> Done:
        await self.session.call(FORGET, OneOrMore.parse({"ids": [row.id for row in rows]}))
        return Done(f"Forgot {counted(len(rows), 'session')}.", partial(self._restore, rows))

    async def _restore(self, rows: list[Row]) -> Done:
        await self.session.call(UNDO, OneOrMore.parse({"ids": [row.id for row in rows]}))
        return Done(
            f"Brought back {counted(len(rows), 'session')}.", show=None if self.filters else rows[0].id
        )

    def action_bring_back(self) -> None:
        async def bring_back(rows: list[Row]) -> Done:
            if forgotten := [row for row in rows if isinstance(row, BrowsedSession) and row.erased_at]:
                return await self._restore([*forgotten])
            for row in rows:
                await self.session.call(READMIT_SESSION, OneSession(id=row.id))
            return Done(f"{counted(len(rows), 'session')} can be captured or imported again.")

        self.act(bring_back, removes="state" in self.filters)

    def action_capture(self) -> None:
        if getattr(self.app, "HAS_PASSPHRASE", True):
            self._capture.offer()
        else:
            self.notify("This vault goes when the demo ends. For your own, run `lockleaf capture on`.")

    def action_stop_capture(self) -> None:
        async def resume(clients: list[str]) -> Done:
            await self.session.run(turn_on, self.session.reviewer, clients)
            return Done("Capture is on again.")

        async def stop() -> Done:
            clients = await self._capture.stop()
            return Done("Capture is off.", partial(resume, clients) if clients else None)

        self.perform(stop)


def _is_gone(row: Row) -> bool:
    return isinstance(row, ErasedSession) or row.erased_at is not None
