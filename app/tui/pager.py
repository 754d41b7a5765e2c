"""Loads a list from a paged operation, as far as the person has scrolled."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Generic

from textual.dom import DOMNode

from app.tui.background import Job
from vault.operations.retention import LONGEST_PAGE
from widgets.line_table import ItemT

PAGE = 50

Fetch = Callable[[int, str | None], Awaitable[tuple[Sequence[ItemT], str | None]]]
"""Takes a page's limit and cursor, and gives its items and the next cursor."""


class Pager(Generic[ItemT]):
    """The items loaded so far. `show` follows each load, and is told whether the subject is a new one."""

    def __init__(
        self, owner: DOMNode, fetch: Fetch[ItemT], key: Callable[[ItemT], str], show: Callable[[bool], None]
    ) -> None:
        self.items: dict[str, ItemT] = {}
        self.cursor: str | None = None
        self._fetch, self._key, self._show = fetch, key, show
        self._subject: object = None
        self._shown: object = None
        self._stale = False
        self._job = Job(owner, self._load)

    @property
    def is_current(self) -> bool:
        """False while the items are still those of an earlier subject."""
        return self._shown == self._subject

    def reload(self, subject: object = None) -> None:
        """Loads from the top. For the same `subject`, such as a filter, the list keeps its length."""
        self._subject, self._stale = subject, True
        self._job.start()

    def more(self) -> None:
        if self.cursor is not None:
            self._job.start()

    async def _load(self) -> None:
        afresh, self._stale, subject = self._stale, False, self._subject
        is_new = subject != self._shown
        if not afresh and (self.cursor is None or is_new):
            return
        items = {} if afresh else dict(self.items)
        wanted = PAGE if is_new else max(PAGE, len(self.items) + (0 if afresh else PAGE))
        cursor = None if afresh else self.cursor
        while True:
            page, cursor = await self._fetch(min(wanted - len(items), LONGEST_PAGE), cursor)
            if subject != self._subject:
                return
            items |= {self._key(item): item for item in page}
            if cursor is None or len(items) >= wanted:
                break
        self.items, self.cursor, self._shown = items, cursor, subject
        self._show(is_new)
