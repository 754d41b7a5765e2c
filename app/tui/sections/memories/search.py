"""The pages of one search, as far as they have been loaded."""

from dataclasses import dataclass

from app.tui.sections.memories.filters import Filters
from app.tui.session import Session
from vault.model.views import Memory, SpaceSummary
from vault.operations.recall import RECALL, RecallRequest

PAGE = 50
_MOST_AT_ONCE = 1000
_WHOLE_TEXTS = 10_000_000


@dataclass(frozen=True)
class Search:
    query: str
    filters: Filters
    space: SpaceSummary | None

    @property
    def is_in_run_graph(self) -> bool:
        return self.space is not None and self.space.kind != "store"

    def advice(self) -> tuple[str, str]:
        """What to say when it finds nothing."""
        if self.is_in_run_graph:
            return "This space is a run graph", "See it in Findings or Graph, or pick a store with ctrl+s."
        if self.query or self.filters:
            return "Nothing matches", "Try other words or filters, or press `esc` to see everything."
        return (
            "No memories in this space" if self.space else "No memories yet",
            "Press `a` to add one, or run `lockleaf connect CLIENT` or `lockleaf import FILE`.",
        )


class Listing:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.search = Search("", Filters(), None)
        self.memories: dict[str, Memory] = {}
        self.cursor: str | None = None
        self.degraded = False

    async def start(self, search: Search) -> None:
        """The same search again loads as many as before, so that the cursor keeps its row."""
        listed = len(self.memories) if search == self.search else 0
        self.memories = await self._page(search, None, min(max(listed, PAGE), _MOST_AT_ONCE))
        self.search = search

    async def more(self) -> list[Memory]:
        page = await self._page(self.search, self.cursor, PAGE) if self.cursor else {}
        added = [memory for memory in page.values() if memory.id not in self.memories]
        self.memories |= page
        return added

    async def _page(self, search: Search, cursor: str | None, limit: int) -> dict[str, Memory]:
        if search.is_in_run_graph:
            self.cursor, self.degraded = None, False
            return {}
        request = RecallRequest(
            query=search.query or None,
            space=search.space.id if search.space else None,
            cursor=cursor,
            limit=limit,
            budget_tokens=_WHOLE_TEXTS,
            **search.filters.arguments(),
        )
        reply = await self._session.call(RECALL, request)
        self.cursor, self.degraded = reply.next_cursor, reply.degraded
        return {memory.id: memory for memory in reply.results}
