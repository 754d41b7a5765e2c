"""Searching and reading. A secret is unmasked only on request, briefly, and only while it is selected."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from textual.content import Content

from app.tui.background import Job
from app.tui.list_view import ListView
from app.tui.sections.memories import filters
from app.tui.sections.memories.matching import matched_words
from app.tui.session import Session
from vault.errors import NotFound
from vault.model.approvals import SecretContent
from vault.model.views import Memory, MemoryDetail
from vault.operations.base import Nothing
from vault.operations.memory import SHOW, OneMemory
from vault.operations.recall import RECALL, RecallRequest
from vault.operations.status import SPACES
from widgets.detail_pane import Part
from widgets.form_dialog import FormField, Values
from widgets.line_table import Column
from widgets.memories.detail import memory_parts
from widgets.memories.facts import Match
from widgets.memories.rows import memory_columns
from widgets.text import dotted, line

UNMASKED_FOR = timedelta(seconds=20)
_WHOLE_TEXTS = 10_000_000


@dataclass(frozen=True)
class _Unmasked:
    memory: str
    content: SecretContent
    until: datetime


class Browser(ListView[Memory]):
    SEARCH = "Search by keyword or meaning"
    DETAIL = "Memory"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.whole: MemoryDetail | None = None
        """The memory on which the cursor last rested."""
        self._stores: dict[str, str] = {}
        self._degraded = False
        self._match: Match | None = None
        self._unmasked: _Unmasked | None = None
        self._unmasking = Job(self, self._load_secret)

    @property
    def space_id(self) -> str | None:
        return self.filters.get("space") or (self.session.space.id if self.session.space else None)

    @property
    def state(self) -> Content:
        return dotted(super().state, line("by keyword only" if self._degraded else "", "$warning"))

    def columns(self) -> Sequence[Column[Memory]]:
        return memory_columns(self.session.clock)

    def key(self, item: Memory) -> str:
        return item.id

    def text(self, item: Memory) -> str:
        steps = (f"{number}. {step}" for number, step in enumerate(item.steps, 1))
        return "\n".join([(self._secret_of(item) or item).text, *steps])

    async def fetch(self, limit: int, cursor: str | None) -> tuple[list[Memory], str | None]:
        request = RecallRequest(
            sessions=0,
            query=self.words or None,
            space=self.space_id,
            cursor=cursor,
            limit=limit,
            budget_tokens=_WHOLE_TEXTS,
            **filters.arguments(self.filters),
        )
        reply = await self.session.call(RECALL, request)
        self._degraded = reply.degraded
        self.table.border_title = "Best matches" if request.query else "Newest"
        return reply.results, reply.next_cursor

    async def find(self, key: str) -> MemoryDetail | None:
        try:
            return await self.session.call(SHOW, OneMemory(id=key))
        except NotFound:
            return None

    def nothing(self) -> tuple[str, str]:
        return (
            "No memories in this space" if self.session.space else "No memories yet",
            "Press `a` to add one, or run `lockleaf connect CLIENT` or `lockleaf import FILE`.",
        )

    async def filter_fields(self) -> Sequence[FormField]:
        self._stores = filters.store_choices((await self.session.call(SPACES, Nothing())).spaces)
        return filters.fields(self._stores)

    def check_filters(self, values: Values) -> None:
        RecallRequest.parse(filters.arguments(values))

    def filter_words(self) -> str:
        return filters.in_words(self.filters, self._stores)

    def detail(self, item: Memory) -> Sequence[Part]:
        if self._unmasked and self._unmasked.memory != item.id:
            self._unmasked = None
        if self.whole and self.whole.id == item.id:
            return self._parts(self.whole, self._match)
        return self._parts(item, Match(item.modes, (), item.score) if self.words and item.modes else None)

    async def full_detail(self, item: Memory) -> Sequence[Part] | None:
        words, match = self.words, None
        if words and item.modes:
            match = Match(item.modes, await self.session.run(matched_words, words, item), item.score)
        self.whole, self._match = await self.find(item.id), match
        return self._parts(self.whole, match) if self.whole else None

    def tick(self) -> None:
        super().tick()
        if self._unmasked and self._unmasked.until <= self.session.clock():
            self.leave()
        elif self._unmasked and self.current:
            self.pane.show(self.detail(self.current), self.current.id)

    def leave(self) -> None:
        if self._unmasked:
            self._unmasked = None
            self.redraw()

    def action_unmask(self) -> None:
        if self._unmasked:
            self.leave()
        else:
            self._unmasking.start()

    async def _load_secret(self) -> None:
        if (memory := self.current) and memory.sealed:
            content = await self.session.run(self.session.reviewer.read_secret, memory.id)
            if self.is_on_show and self.current and self.current.id == memory.id:
                self._unmasked = _Unmasked(memory.id, content, self.session.clock() + UNMASKED_FOR)
                self.redraw()

    def _secret_of(self, memory: Memory) -> SecretContent | None:
        return self._unmasked.content if self._unmasked and self._unmasked.memory == memory.id else None

    def _parts(self, memory: Memory, match: Match | None) -> Sequence[Part]:
        now, secret, hint = self.session.clock(), self._secret_of(memory), "Sealed. Press ctrl+r to see it."
        if secret and self._unmasked:
            hint = f"Masks in {round((self._unmasked.until - now).total_seconds())} s, or on esc."
        return memory_parts(memory, now, secret, hint, match)
