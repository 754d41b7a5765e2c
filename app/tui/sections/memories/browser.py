"""Searching and reading. A secret is unmasked only on request, briefly, and only while it is selected."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input

from app.tui.background import Job
from app.tui.pager import Pager
from app.tui.sections.memories.filters import Filters
from app.tui.sections.memories.matching import matched_words
from app.tui.sections.memories.search import Search
from app.tui.session import Session
from app.tui.views import View
from vault.errors import NotFound
from vault.model.approvals import SecretContent
from vault.model.views import Memory, MemoryDetail, SpaceSummary
from vault.operations.memory import SHOW, OneMemory
from vault.operations.recall import RECALL
from widgets.memories.detail import MemoryPane
from widgets.memories.facts import Match
from widgets.memories.rows import memory_row
from widgets.row_list import RowList
from widgets.text import line

UNMASKED_FOR = timedelta(seconds=20)
_LONGEST_QUERY = 1000


@dataclass(frozen=True)
class _Unmasked:
    memory: str
    content: SecretContent
    until: datetime


class Browser(View):
    DEFAULT_CSS = """
    Browser {
        RowList { width: 9fr; }
        MemoryPane { width: 11fr; }
    }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._search = Input(placeholder="Search by keyword or meaning", max_length=_LONGEST_QUERY)
        self._list = RowList(classes="pane")
        self._detail = MemoryPane(classes="pane")
        self._filters = Filters()
        self._asked = self._listed = Search("", self._filters, None)
        self._pager = Pager(self, self._fetch, lambda memory: memory.id, self._draw_list)
        self._degraded = self._is_reloaded = False
        self._visited: str | None = None
        """What is on show although the list does not have it. The list then has no cursor."""
        self._trail: list[str] = []
        self._match: Match | None = None
        self._unmasked: _Unmasked | None = None
        self._reading = Job(self, self._load_detail)
        self._unmasking = Job(self, self._load_secret)

    @property
    def _subject(self) -> str | None:
        return self._visited or self._list.current_id

    @property
    def _space(self) -> SpaceSummary | None:
        return self._filters.space or self.session.space

    def compose(self) -> ComposeResult:
        yield self._search
        with Horizontal():
            yield self._list
            yield self._detail

    def reload(self) -> None:
        self._asked = Search(self._search.value.strip(), self._filters, self._space)
        self._pager.reload(self._asked)

    def point_at(self, subject: str) -> None:
        if self._subject not in (None, subject):
            self._trail.append(str(self._subject))
        self._go_to(subject)

    def tick(self) -> None:
        if self._unmasked and self._unmasked.until <= self.session.clock():
            self._unmasked = None
        self._draw(self._detail.memory)

    def leave(self) -> None:
        self._unmasked = None
        self._draw(self._detail.memory)

    @on(Input.Changed)
    def search_again(self) -> None:
        self._visited = None
        self.reload()

    def on_input_submitted(self) -> None:
        self._list.focus()

    def on_row_list_near_end(self) -> None:
        self._pager.more()

    def on_option_list_option_highlighted(self) -> None:
        if self._list.current_id:
            self._visited = None
        if self._unmasked and self._unmasked.memory != self._subject:
            self.leave()
        self._reading.start()

    def _go_to(self, subject: str) -> None:
        self._visited = subject
        self.leave()
        self._place_cursor()
        self._reading.start()

    def _place_cursor(self) -> None:
        if self._visited in self._pager.items:
            self._list.highlighted, self._visited = self._list.get_option_index(self._visited), None
        elif self._visited:
            self._list.highlighted = None
        elif self._list.highlighted is None and self._list.option_count:
            self._list.highlighted = 0

    async def _fetch(self, limit: int, cursor: str | None) -> tuple[list[Memory], str | None]:
        self._is_reloaded |= cursor is None
        if self._asked.is_in_run_graph:
            self._degraded = False
            return [], None
        reply = await self.session.call(RECALL, self._asked.request(limit, cursor))
        self._degraded = reply.degraded
        return reply.results, reply.next_cursor

    def _draw_list(self, is_new: bool) -> None:
        self._listed, now = self._asked, self.session.clock()
        self._list.show(
            {key: memory_row(each, now) for key, each in self._pager.items.items()}, from_top=is_new
        )
        if self._is_reloaded:
            self._is_reloaded = False
            self._place_cursor()
            self._reading.start()
        self._list.border_title = "Best matches" if self._listed.query else "Newest"
        self._list.border_subtitle = f"{self._list.option_count:,}{'+' if self._pager.cursor else ''}"
        self._search.border_title = line(f"Only {self._filters}" if self._filters else "", "$primary")
        degraded = "search by meaning is off or catching up" if self._degraded else ""
        self._search.border_subtitle = line(degraded, "$warning")

    async def _load_detail(self) -> None:
        subject, query = self._subject, self._listed.query
        if subject is None:
            self._show_nothing(*self._listed.advice())
            return
        try:
            memory = await self.session.call(SHOW, OneMemory(id=subject))
        except NotFound:
            self._show_nothing("This memory is gone", "It was forgotten, or its time ran out.")
            return
        match = None
        if query and (hit := self._pager.items.get(subject)):
            match = Match(hit.modes, await self.session.run(matched_words, query, hit), hit.score)
        if subject == self._subject:
            self._match = match
            self._detail.border_title = "Not in this list · b goes back" if self._visited else "Memory"
            self._draw(memory)
            self.refresh_bindings()

    async def _load_secret(self) -> None:
        if memory := self._detail.memory:
            content = await self.session.run(self.session.reviewer.read_secret, memory.id)
            if self.is_on_show and memory.id == self._subject:
                self._unmasked = _Unmasked(memory.id, content, self.session.clock() + UNMASKED_FOR)
                self._draw(self._detail.memory)
                self.refresh_bindings()

    def _show_nothing(self, headline: str, advice: str) -> None:
        self._unmasked = None
        self._detail.show_nothing(headline, advice)
        self.refresh_bindings()

    def _draw(self, memory: MemoryDetail | None) -> None:
        if memory is None:
            return
        now = self.session.clock()
        if self._unmasked and self._unmasked.memory == memory.id:
            hint = f"Masks in {round((self._unmasked.until - now).total_seconds())} s, or on esc."
            self._detail.show(memory, now, self._unmasked.content, hint, self._match)
        else:
            self._detail.show(memory, now, None, "Sealed. Press ctrl+r to see it.", self._match)
