"""Searching and reading. A secret is unmasked only on request, briefly, and only while it is selected."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input

from app.tui.actions import Action, bindings
from app.tui.background import Job
from app.tui.section import Section
from app.tui.session import Session
from vault.errors import NotFound
from vault.model.approvals import SecretContent
from vault.model.events import EventType
from vault.model.views import MemoryDetail
from vault.operations.memory import SHOW, OneMemory
from vault.operations.recall import RECALL, RecallRequest
from widgets.memories.detail import DetailPane
from widgets.memories.rows import memory_row
from widgets.row_list import RowList

PAGE = 50
UNMASKED_FOR = timedelta(seconds=20)
_MOST_AT_ONCE = 1000
_WHOLE_TEXTS = 10_000_000
_LONGEST_QUERY = 1000


@dataclass(frozen=True)
class _Unmasked:
    memory: str
    content: SecretContent
    until: datetime


class Memories(Section):
    DEFAULT_CSS = """
    Memories {
        RowList { width: 9fr; }
        DetailPane { width: 11fr; }
    }
    """
    NAME = "memories"
    TITLE = "Memories"
    ABOUT = "All that your agents remember, in every project, newest first. Search by keyword or by meaning."
    ACTIONS = (
        Action(
            TITLE, "search", "slash", "Search", "Search as you type; enter goes to results", priority=True
        ),
        Action(TITLE, "clear", "escape", "Clear", "Mask the secret, or clear the search"),
        # Not a letter, so that typing into the wrong window uncovers nothing.
        Action(TITLE, "unmask", "ctrl+r", "Show secret", "Show the selected secret briefly; this is audited"),
    )
    BINDINGS = bindings(ACTIONS)
    FIRST_FOCUS = "RowList"
    RELOAD_ON = frozenset({EventType.FACT_STORED, EventType.FACT_CHANGED, EventType.INDEX_REBUILT})

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._search = Input(placeholder="Search by keyword or meaning", max_length=_LONGEST_QUERY)
        self._list = RowList(classes="pane")
        self._detail = DetailPane(classes="pane")
        self._listed_query = ""
        self._cursor: str | None = None
        self._stale = True
        self._unmasked: _Unmasked | None = None
        self._listing = Job(self, self._load_list)
        self._reading = Job(self, self._load_detail)
        self._unmasking = Job(self, self._load_secret)

    def compose(self) -> ComposeResult:
        yield self._search
        with Horizontal():
            yield self._list
            yield self._detail

    @on(Input.Changed)
    def reload(self) -> None:
        self._stale = True
        self._listing.start()

    def tick(self) -> None:
        if self._unmasked and self._unmasked.until <= self.session.clock():
            self._unmasked = None
        self._draw(self._detail.memory)

    def leave(self) -> None:
        self._unmasked = None
        self._draw(self._detail.memory)

    def on_input_submitted(self) -> None:
        self._list.focus()

    def on_row_list_near_end(self) -> None:
        self._listing.start()

    def on_option_list_option_highlighted(self) -> None:
        if self._unmasked and self._unmasked.memory != self._list.current_id:
            self.leave()
        self._reading.start()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "search":
            return self.screen.focused is not self._search
        if action == "unmask":
            return bool(self._detail.memory and self._detail.memory.sealed)
        if action == "clear":
            return bool(self._unmasked or self._search.value or self._search.has_focus)
        return True

    def action_search(self) -> None:
        self.screen.set_focus(self._search)

    def action_clear(self) -> None:
        if self._unmasked:
            self.leave()
        else:
            self._search.clear()
            self._list.focus()

    def action_unmask(self) -> None:
        if self._unmasked:
            self.leave()
        else:
            self._unmasking.start()

    async def _load_list(self) -> None:
        """Loads the list afresh if it is stale, and otherwise its next page."""
        afresh, self._stale = self._stale, False
        if not afresh and self._cursor is None:
            return
        query = self._search.value.strip() if afresh else self._listed_query
        is_new = query != self._listed_query
        listed = self._list.option_count if afresh and not is_new else 0
        request = RecallRequest(
            query=query or None,
            cursor=None if afresh else self._cursor,
            limit=min(max(listed, PAGE), _MOST_AT_ONCE),
            budget_tokens=_WHOLE_TEXTS,
        )
        reply = await self.session.call(RECALL, request)
        self._listed_query, self._cursor = query, reply.next_cursor
        rows = {memory.id: memory_row(memory, self.session.clock()) for memory in reply.results}
        if afresh:
            self._list.show(rows, from_top=is_new)
            self._reading.start()
        else:
            known = {option.id for option in self._list.options}
            self._list.extend({key: row for key, row in rows.items() if key not in known})
        self._list.border_title = "Best matches" if query else "Newest"
        self._list.border_subtitle = f"{self._list.option_count:,}{'+' if self._cursor else ''}"
        degraded = "search by meaning is off or catching up" if query and reply.degraded else ""
        self._search.border_subtitle = Content.styled(degraded, "$warning")

    async def _load_detail(self) -> None:
        selected = self._list.current_id
        if selected is None:
            if self._listed_query:
                self._show_nothing("Nothing matches", "Try other words, or press esc to see everything.")
            else:
                self._show_nothing(
                    "No memories yet",
                    "Give an agent the MCP server, `lockleaf mcp`, or bring what you have with "
                    "`lockleaf import FILE`.",
                )
            return
        try:
            memory = await self.session.call(SHOW, OneMemory(id=selected))
        except NotFound:
            self._show_nothing("This memory is gone", "It was forgotten, or its time ran out.")
            return
        if selected == self._list.current_id:
            self._draw(memory)
            self.refresh_bindings()

    async def _load_secret(self) -> None:
        if memory := self._detail.memory:
            content = await self.session.run(self.session.reviewer.read_secret, memory.id)
            if self.display and memory.id == self._list.current_id:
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
            seconds = round((self._unmasked.until - now).total_seconds())
            self._detail.show(memory, now, self._unmasked.content, f"Masks in {seconds} s, or on esc.")
        else:
            self._detail.show(memory, now, None, "Sealed. Press ctrl+r to see it.")
