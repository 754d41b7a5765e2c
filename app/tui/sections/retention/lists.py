"""The countdowns and the archive: their pages, and what narrows them."""

from collections.abc import Callable, Sequence
from typing import get_args

from textual.widgets import Input

from app.tui.pager import TablePager
from app.tui.section import Section
from vault.model.views import Retained, RetentionState
from vault.model.vocabulary import Level
from vault.operations.retention import LIST_ARCHIVE, LIST_RETENTION, ArchiveRequest, RetentionRequest
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.retention import memories

_NOTHING = {
    "countdowns": (
        "No countdowns yet",
        "Each memory gets one when it is stored. Connect an agent, or run `lockleaf import FILE`.",
    ),
    "graphs": ("No run graphs", "Agents make them with `lockleaf mcp --tools cortivex`."),
    "archive": (
        "The archive is empty",
        "Sensitive and secret memories come here when they go unused, and wait for you to restore them.",
    ),
}
_LONGEST_QUERY = 200


class MemoryLists:
    def __init__(self, section: Section, loaded: Callable[[], None]) -> None:
        self._section, self._session = section, section.session
        clock = section.session.clock
        self.pagers = {
            "countdowns": TablePager(section, memories.countdown_table(clock), self._fetch_running, loaded),
            "archive": TablePager(section, memories.archive_table(clock), self._fetch_archived, loaded),
        }
        self.search = Input(placeholder="Search the archive", max_length=_LONGEST_QUERY)
        self.filter: Values = {}
        self.counts: dict[RetentionState, int] = {}

    def reload(self, view: str) -> None:
        self.pagers[view].reload((self._space, self._narrowing(view)))

    def advice(self, view: str) -> tuple[str, str]:
        """What an empty view says."""
        return (
            ("Nothing matches", "Press `esc` to list everything.")
            if self._narrowing(view)
            else _NOTHING[view]
        )

    def _narrowing(self, view: str) -> object:
        return {"countdowns": self.filter, "archive": self.search.value.strip()}.get(view)

    def ask_for_filter(self) -> None:
        def chosen(values: Values | None) -> None:
            if values is not None:
                self.filter = {name: value for name, value in values.items() if value}
                self.reload("countdowns")

        entries = [
            FormField(
                name, name.title(), self.filter.get(name, ""), choices={"": "any"} | {v: v for v in values}
            )
            for name, values in (
                ("state", get_args(RetentionState)),
                ("level", [level.value for level in Level]),
            )
        ]
        self._section.app.push_screen(FormDialog("Filter the countdowns", entries, "Filter"), chosen)

    @property
    def _space(self) -> str | None:
        return self._session.space.id if self._session.space else None

    async def _fetch_running(self, limit: int, cursor: str | None) -> tuple[Sequence[Retained], str | None]:
        asked = {"space": self._space, "limit": limit, "cursor": cursor, "by_first_end": True, **self.filter}
        page = await self._session.call(LIST_RETENTION, RetentionRequest.parse(asked))
        table, self.counts = self.pagers["countdowns"].table, page.counts
        table.border_title = " · ".join(["Soonest first", *self.filter.values()])
        table.border_subtitle = f"{page.total:,}"
        return page.memories, page.next_cursor

    async def _fetch_archived(self, limit: int, cursor: str | None) -> tuple[Sequence[Retained], str | None]:
        query = self.search.value.strip() or None
        asked = {"space": self._space, "query": query, "limit": limit, "cursor": cursor}
        page = await self._session.call(LIST_ARCHIVE, ArchiveRequest.parse(asked))
        table = self.pagers["archive"].table
        table.border_title, table.border_subtitle = "Newest first", f"{page.total:,}"
        return page.memories, page.next_cursor
