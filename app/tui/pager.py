"""Fills a table from a paged operation."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Generic

from textual.dom import DOMNode

from app.tui.background import Job
from vault.operations.retention import LONGEST_PAGE
from widgets.line_table import ItemT, LineTable

PAGE = 50


class Pager(Generic[ItemT]):
    """`fetch` takes a page's limit and cursor, and gives its items and the next cursor."""

    def __init__(
        self,
        owner: DOMNode,
        table: LineTable[ItemT],
        fetch: Callable[[int, str | None], Awaitable[tuple[Sequence[ItemT], str | None]]],
        loaded: Callable[[], None],
    ) -> None:
        self.table = table
        self._fetch = fetch
        self._loaded = loaded
        self._cursor: str | None = None
        self._subject: object = None
        self._shown: object = None
        self._stale = False
        self._job = Job(owner, self._load)

    @property
    def is_current(self) -> bool:
        """False while the rows are still those of an earlier subject."""
        return self._shown == self._subject

    def reload(self, subject: object) -> None:
        """For the same `subject`, such as a filter, it keeps its length and place."""
        self._subject, self._stale = subject, True
        self._job.start()

    def more(self) -> None:
        if self._cursor is not None:
            self._job.start()

    async def _load(self) -> None:
        afresh, self._stale, subject = self._stale, False, self._subject
        is_new, key = subject != self._shown, self.table.key
        if not afresh and (self._cursor is None or is_new):
            return
        items = {} if afresh else {key(item): item for item in self.table.items}
        wanted = PAGE if is_new else max(PAGE, len(self.table.items) + (0 if afresh else PAGE))
        cursor = None if afresh else self._cursor
        while True:
            page, cursor = await self._fetch(min(wanted - len(items), LONGEST_PAGE), cursor)
            if subject != self._subject:
                return
            items |= {key(item): item for item in page}
            if cursor is None or len(items) >= wanted:
                break
        self._cursor, self._shown = cursor, subject
        if is_new:
            self.table.marked.clear()
        self.table.show(list(items.values()), from_top=is_new)
        self._loaded()
