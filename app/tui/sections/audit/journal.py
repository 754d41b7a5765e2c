"""What the audit log and the live events share: entries, newest first, and the ways to narrow them."""

import shlex
from collections.abc import Sequence

from app.tui.list_view import ListView
from app.tui.section import OpenSection
from app.tui.sections.audit.filter_syntax import read_filter
from app.tui.session import Session
from vault.errors import Invalid, Limit
from vault.model.display import printable
from vault.model.events import EventType
from vault.operations.audit import AuditRequest
from vault.operations.base import Nothing
from vault.operations.status import SPACES
from widgets.audit.journal import COLUMNS, JournalEntry, described
from widgets.detail_pane import Part
from widgets.form_dialog import FormField, Values
from widgets.line_table import Column
from widgets.text import place_name

Page = tuple[Sequence[JournalEntry], str | None]


class JournalView(ListView[JournalEntry]):
    SEARCH = "Words, and event:denied agent:NAME memory:ID since:2h until:1h"
    DETAIL = "Entry"
    LACKS = frozenset({"undo"})
    RELOAD_ON = frozenset(EventType)
    IS_STACKED = True
    FOLLOWS_NEWEST = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table.border_title = "Newest first"
        self._places: dict[str | None, str | None] = {None: None}
        self._problem = ""

    async def entries(self, wanted: AuditRequest, limit: int, before: int | None) -> Page:
        raise NotImplementedError

    def columns(self) -> Sequence[Column[JournalEntry]]:
        return COLUMNS

    def key(self, item: JournalEntry) -> str:
        return str(item.number)

    def node_id(self, item: JournalEntry) -> str | None:
        return item.memory

    def text(self, item: JournalEntry) -> str:
        return described(item).plain

    def detail(self, item: JournalEntry) -> Sequence[Part]:
        return [described(item)]

    def no_match(self) -> tuple[str, str]:
        return (
            ("That can't be searched for", printable(self._problem)) if self._problem else super().no_match()
        )

    def open(self, item: JournalEntry) -> None:
        if item.memory:
            self.post_message(OpenSection("memories", item.memory))
        else:
            super().open(item)

    async def filter_fields(self) -> Sequence[FormField]:
        return [
            FormField("event", "What", placeholder="disclosed, denied"),
            FormField("agent", "Who", placeholder="an agent's name"),
            FormField("since", "Since", placeholder="2h, 7d, 2030-01-31"),
            FormField("until", "Until", placeholder="the same"),
        ]

    def check_filters(self, filters: Values) -> None:
        read_filter(_terms(filters), self.session.clock())

    async def fetch(self, limit: int, cursor: str | None) -> Page:
        self._problem = ""
        try:
            wanted = read_filter(f"{_terms(self.filters)} {self.words}", self.session.clock())
            wanted = wanted.model_copy(update={"space": self.session.space and self.session.space.id})
            return await self.entries(wanted, limit, int(cursor) if cursor else None)
        except (Invalid, Limit) as error:
            self._problem = error.message
            return [], None

    async def places(self, space_ids: set[str | None]) -> dict[str | None, str | None]:
        """Spaces as a person knows them. One that is gone has no name."""
        if space_ids - self._places.keys():
            self._places |= dict.fromkeys(space_ids - self._places.keys())
            for space in (await self.session.call(SPACES, Nothing())).spaces:
                self._places[space.id] = place_name(f"{space.project or 'global'}/{space.name}")
        return self._places


def page_of(entries: Sequence[JournalEntry], limit: int, *, has_older: bool = False) -> Page:
    page = entries[:limit]
    return page, str(page[-1].number) if page and (has_older or len(entries) > limit) else None


def _terms(filters: Values) -> str:
    return shlex.join(f"{name}:{value}" for name, value in filters.items())
